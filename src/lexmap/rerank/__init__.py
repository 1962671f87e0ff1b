"""Second stages, which rank a search's list again."""
