"""Reading users' files. `formats` turns bytes into text, tables and numbers, and the rest say what those mean."""
