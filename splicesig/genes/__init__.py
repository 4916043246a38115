"""Human genes by any of their names, from the HUGO Gene Nomenclature Committee (HGNC)."""
