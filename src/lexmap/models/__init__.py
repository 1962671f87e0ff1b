"""Models, with a folder for each family. They give probabilities, and never search."""
