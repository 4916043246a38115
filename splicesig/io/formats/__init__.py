"""Reading files of any format and encoding as text, tables and grids of numbers. Nothing here knows what they mean."""
