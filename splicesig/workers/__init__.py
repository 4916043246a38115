"""Worker processes, for work that holds the GIL. No result depends on where it is computed."""
