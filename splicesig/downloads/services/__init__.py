"""One module for each service whose accessions a study can name. Each declares its class as `ACCESSION`."""
