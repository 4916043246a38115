"""Statistics on plain arrays. Nothing here knows of studies, cohorts or files."""
