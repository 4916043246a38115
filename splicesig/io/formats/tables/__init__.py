"""Reading a file as a table of text with named columns, as clinical data and gene lists are."""
