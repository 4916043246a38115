"""Reading recount3's files (Wilks et al. 2021), in which a column is a sequencing run and not yet a sample."""
