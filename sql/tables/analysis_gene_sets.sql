-- One row per signature, set of genes and held-out cohort, and one for those pooled: the score beside the set's score.
CREATE TABLE gene_set_tests (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    gene_set VARCHAR NOT NULL,  -- Name of the set
    basis VARCHAR NOT NULL,  -- How the patients were held out: external, test, left out or cross-validated
    cohort VARCHAR,  -- Name of the cohort in the study file; NULL for the pooled row
    genes INTEGER,  -- Genes of the set that the cohort measures
    patients INTEGER NOT NULL,  -- Patients with both scores
    events INTEGER NOT NULL,  -- Events among them
    correlation DOUBLE,  -- Pearson's r between the two scores
    hazard_ratio DOUBLE,  -- Per SD of the signature's score, in a Cox model of both
    std_error DOUBLE,  -- Standard error of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    note VARCHAR,  -- Why there is no value, or which cohorts are missing
    UNIQUE (signature, gene_set, basis, cohort)
);
