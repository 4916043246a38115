"""Reading the files of statistical packages: R, AnnData, SPSS, Stata and SAS."""
