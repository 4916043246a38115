"""The optional analyses, one package each. `splicesig.plugins` finds their modules by name.

`settings.py` has an analysis's keys in the study file, `figures.py` its figures, and `text.py` its part of the Methods,
the report and the supplementary tables. Its other modules compute. `POSITION` orders the analyses in the report.
"""
