"""The Methods section, which is written from the record of what was computed."""
