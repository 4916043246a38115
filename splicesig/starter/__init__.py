"""The starter study file that `splicesig init` writes from loose files."""
