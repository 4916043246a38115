"""The `splicesig` command."""
