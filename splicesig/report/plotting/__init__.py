"""The kinds of plot that several figures share, and saving a figure in each format."""
