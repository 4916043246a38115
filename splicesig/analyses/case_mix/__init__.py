"""How the cohorts differ in their patients, as a meta-analysis of clinical variables."""

POSITION = 30
