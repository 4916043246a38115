-- One row per file that came from an accession or an address in the study file.
CREATE TABLE downloads (
    accession VARCHAR NOT NULL,  -- The accession or address, such as geo:GSE39582
    file VARCHAR NOT NULL,  -- The file's name in the accession's folder under downloads
    address VARCHAR NOT NULL,  -- Its address at the source, also where a mirror served it
    downloaded_on DATE NOT NULL,  -- When it was downloaded, in UTC. For a file put in place by hand, when it was first found
    size_bytes BIGINT NOT NULL,  -- Its size, as stored
    sha256 VARCHAR NOT NULL,  -- Hash of its content
    route VARCHAR NOT NULL,  -- How it came: service, mirror or hand
    pubmed_ids VARCHAR,  -- The articles that the service gives as the data's source, separated by commas
    PRIMARY KEY (accession, file)
);
