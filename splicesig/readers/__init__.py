"""What users' tables mean: clinical data, PSI, expression and prior knowledge, as each source writes them."""
