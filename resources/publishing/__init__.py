"""Publishing stored results as the warehouse and the files of the results folder."""
