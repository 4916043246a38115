-- One row per PSI signature of survival, where a cohort has both assays: is it splicing, or just expression?
CREATE TABLE expression_answers (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    answer VARCHAR NOT NULL,  -- splicing, expression, undecided, no effect or not tested
    subset VARCHAR,  -- external or test: the held-out patients that it rests on
    cohorts VARCHAR,  -- Their cohorts, joined by commas
    summary VARCHAR NOT NULL,  -- The answer as the report gives it
    PRIMARY KEY (signature)
);

-- One row per PSI signature, set of patients with both assays, and test of the score beside expression.
CREATE TABLE score_beside_expression (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file; NULL where the answer's cohorts are pooled
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    model VARCHAR NOT NULL,  -- alone, genes (its own), signature (one of expression), or all (genes and signatures)
    expression_signatures VARCHAR,  -- Those in the model, joined by commas; (default recipe) is fitted for this test
    genes INTEGER,  -- Genes of its events whose expression was found; pooled, the fewest of any cohort
    weight_with_gene DOUBLE,  -- Share of the signature's absolute weight on events whose gene's expression was found
    adjusted_for VARCHAR,  -- The covariates in the model, joined by commas
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    explained DOUBLE,  -- Share of the score's variance beyond covariates and strata that this expression predicts
    hazard_ratio DOUBLE,  -- Per SD of these patients' scores
    std_error DOUBLE,  -- Standard error of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    note VARCHAR,  -- Why there is no estimate
    beyond_error_hazard_ratio DOUBLE,  -- For the model all: the ratio less what 30% error in expression could have left
    beyond_error_std_error DOUBLE  -- Standard error of its logarithm
);

-- One row per event of a PSI signature and set of patients with both assays: PSI beside its own gene's expression.
CREATE TABLE events_beside_expression (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file; NULL where the answer's cohorts are pooled
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    feature VARCHAR NOT NULL,  -- Splicing event
    gene VARCHAR,  -- Its gene's feature in the table expression; NULL if it is not measured
    direction INTEGER NOT NULL,  -- The sign of its coefficient in the signature
    patients INTEGER NOT NULL,  -- Patients with both the event and its gene
    events INTEGER NOT NULL,  -- Events among them
    explained DOUBLE,  -- Share of PSI's variance beyond covariates and strata that the gene's expression predicts
    alone_hazard_ratio DOUBLE,  -- Per SD of PSI, with the covariates but without the gene
    alone_std_error DOUBLE,  -- Standard error of its logarithm
    gene_hazard_ratio DOUBLE,  -- Per SD of the gene's expression, with the covariates but without PSI
    gene_std_error DOUBLE,  -- Standard error of its logarithm
    hazard_ratio DOUBLE,  -- Per SD of PSI, beside the gene and the covariates
    std_error DOUBLE,  -- Standard error of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    fdr DOUBLE,  -- Benjamini and Hochberg's false discovery rate, over the signature's events in these patients
    note VARCHAR  -- Why there is no estimate
);
