-- One row per list of genes and gene set, compared with the genes that were tested.
CREATE TABLE over_representation (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    gene_list VARCHAR NOT NULL,  -- signature for its genes, or screen for those related to the outcome on their own
    collection VARCHAR NOT NULL,  -- Name of the GMT file
    gene_set VARCHAR NOT NULL,  -- Name of the set
    overlap INTEGER NOT NULL,  -- Genes in both the list and the set
    set_size INTEGER NOT NULL,  -- Tested genes in the set
    list_size INTEGER NOT NULL,  -- Genes in the list
    tested INTEGER NOT NULL,  -- Genes that were tested: the background
    fold_enrichment DOUBLE,  -- The overlap over that expected by chance
    p_value DOUBLE,  -- Fisher's exact test, one-sided
    fdr DOUBLE,  -- Benjamini-Hochberg adjusted p-value, within the list and collection
    genes VARCHAR,  -- The overlapping genes, joined by commas
    PRIMARY KEY (signature, gene_list, collection, gene_set)
);

-- One row per enriched gene set and group that it is in, where over_representation has a kappa.
CREATE TABLE gene_set_groups (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    gene_list VARCHAR NOT NULL,  -- signature or screen, as in over_representation
    set_group INTEGER NOT NULL,  -- From 1 within the list, in order of the leading sets' p-values
    collection VARCHAR NOT NULL,  -- Name of the GMT file
    gene_set VARCHAR NOT NULL,  -- Name of the set, which may be in several groups
    leads BOOLEAN NOT NULL,  -- Whether it has the least p-value of the group
    PRIMARY KEY (signature, gene_list, set_group, collection, gene_set)
);

-- One row per pair of enriched gene sets that hold much the same genes of a list.
CREATE TABLE gene_set_links (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    gene_list VARCHAR NOT NULL,  -- signature or screen, as in over_representation
    collection VARCHAR NOT NULL,  -- Name of the GMT file
    gene_set VARCHAR NOT NULL,  -- The set with the smaller p-value
    other_collection VARCHAR NOT NULL,  -- Name of the other set's GMT file
    other_gene_set VARCHAR NOT NULL,  -- The other set
    kappa DOUBLE NOT NULL,  -- Cohen's kappa between the two, over the genes of the list
    PRIMARY KEY (signature, gene_list, collection, gene_set, other_collection, other_gene_set)
);
