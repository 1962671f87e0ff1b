"""Files, as lexmap writes them and as people save them."""
