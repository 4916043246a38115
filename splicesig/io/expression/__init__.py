"""Reading expression: matrices and their scale, transcript abundances, arrays and copy number."""
