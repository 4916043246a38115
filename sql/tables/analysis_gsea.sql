-- One row per gene set, compared between a signature's risk groups in a cohort.
CREATE TABLE gsea (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    collection VARCHAR NOT NULL,  -- Name of the GMT file
    gene_set VARCHAR NOT NULL,  -- Name of the set
    set_size INTEGER NOT NULL,  -- Measured genes in the set
    signature_genes INTEGER NOT NULL,  -- Those that are in the signature; an expression signature's differ by construction
    es DOUBLE,  -- Enrichment score; positive where the set is higher in high-risk samples
    nes DOUBLE,  -- Enrichment score over the mean of permuted scores of the same sign
    p_value DOUBLE,  -- From permuted risk groups; at least 1 / permutations
    fdr DOUBLE,  -- GSEA's false discovery rate within the collection; at least 1 / permutations
    leading_edge VARCHAR,  -- The genes that make the score, joined by commas
    PRIMARY KEY (signature, cohort, collection, gene_set)
);

-- One row per corner of the running enrichment score, for each collection's three highest and three lowest sets.
CREATE TABLE gsea_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    collection VARCHAR NOT NULL,  -- Name of the GMT file
    gene_set VARCHAR NOT NULL,  -- Name of the set
    rank INTEGER NOT NULL,  -- Place among all genes; 1 is the most raised in high-risk samples
    gene VARCHAR,  -- The gene at this place, if it is in the set
    running_score DOUBLE  -- The running score after this place
);
