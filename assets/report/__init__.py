"""The assets that make what users get: figures, pages and signature files."""
