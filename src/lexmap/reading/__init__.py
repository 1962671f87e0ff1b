"""Files as people save them: encodings, delimiters, workbooks and headers."""
