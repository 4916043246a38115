-- One row per gene of a signature, and per intermediary of the interaction network, looked up among cancer genes.
CREATE TABLE cancer_genes (
    signature VARCHAR,  -- Name of the signature in the study file; NULL for an intermediary
    gene VARCHAR NOT NULL,  -- Gene name
    listed BOOLEAN NOT NULL,  -- Whether the user's list of cancer genes has it
    UNIQUE (signature, gene)
);
