"""Required and forbidden terms, and the one automaton that every search follows."""
