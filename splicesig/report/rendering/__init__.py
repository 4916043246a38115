"""Writing the report's blocks as HTML or as a Word file, with numbered tables and figures."""
