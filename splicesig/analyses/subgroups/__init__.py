"""The locked risk groups within named subgroups of patients, and after landmarks in follow-up."""

POSITION = 10
