"""The two models. They only produce scores; searching is done elsewhere."""
