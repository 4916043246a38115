-- One row per known interaction that joins the signatures' genes.
CREATE TABLE interaction_links (
    gene VARCHAR NOT NULL,  -- A signature's gene
    partner VARCHAR NOT NULL,  -- A gene of the other signature, or an intermediary
    kind VARCHAR NOT NULL,  -- direct or intermediary
    PRIMARY KEY (gene, partner)
);

-- One row per gene of the connected signatures, and per intermediary.
CREATE TABLE interaction_genes (
    gene VARCHAR NOT NULL,  -- Gene name
    role VARCHAR NOT NULL,  -- first, second or both for a signature's gene, else intermediary
    signatures VARCHAR,  -- The signatures that hold it, joined by commas
    links INTEGER NOT NULL,  -- Its rows in interaction_links
    known_partners INTEGER NOT NULL,  -- Its partners in the whole network; a gene with many joins any two lists
    PRIMARY KEY (gene)
);
