-- One row per survival-related splicing factor and survival-related event that correlate.
CREATE TABLE factor_links (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    factor VARCHAR NOT NULL,  -- The splicing factor's gene
    feature VARCHAR NOT NULL,  -- Splicing event
    correlation DOUBLE NOT NULL,  -- Spearman's r between the factor's expression and the event's PSI
    p_value DOUBLE,  -- Two-sided test of the correlation
    patients INTEGER NOT NULL,  -- Patients in whom both were measured
    PRIMARY KEY (cohort, factor, feature)
);

-- One row per splicing factor tested against survival, and per survival-related event.
CREATE TABLE factor_nodes (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    node VARCHAR NOT NULL,  -- The factor's gene, or the event
    kind VARCHAR NOT NULL,  -- factor or event
    gene VARCHAR,  -- Its gene
    hazard_ratio DOUBLE,  -- Per SD, adjusted for the covariates unless adjust is false
    low DOUBLE,  -- Lower end of its 95% interval
    high DOUBLE,  -- Upper end of its 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    fdr DOUBLE,  -- Benjamini-Hochberg adjusted p-value, among all tested of its kind
    links INTEGER NOT NULL,  -- Its rows in factor_links
    PRIMARY KEY (cohort, kind, node)
);
