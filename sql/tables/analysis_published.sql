-- One row per published gene list that is weighted on training patients, or comes from a GMT file or folder.
CREATE TABLE published_lists (
    published VARCHAR NOT NULL,  -- Name of the list: that of its set or file
    entry VARCHAR NOT NULL,  -- The entry under signatures in the study file that names it
    genes INTEGER,  -- Distinct genes that it lists
    has_directions BOOLEAN,  -- Whether its file says which way each gene bears on outcome
    weights VARCHAR,  -- signs for a signed mean of z-scores, or training for weights learned from training patients
    note VARCHAR,  -- Why it could not be read
    PRIMARY KEY (published)
);

-- One row per gene of a list in published_lists.
CREATE TABLE published_genes (
    published VARCHAR NOT NULL,  -- Name of the list
    gene VARCHAR NOT NULL,  -- As the list spells it
    sign INTEGER NOT NULL,  -- -1 where more of it means better, and otherwise 1
    PRIMARY KEY (published, gene)
);

-- One row per signature, published signature and cohort: both on the same held-out patients.
CREATE TABLE published_cohorts (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    basis VARCHAR NOT NULL,  -- How the patients were held out: external, test, left out or cross-validated
    published VARCHAR NOT NULL,  -- Name of the list, or of an imported signature
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    measured INTEGER NOT NULL,  -- Features of the published signature that gave its score here
    patients INTEGER NOT NULL,  -- Patients that both scored
    events INTEGER NOT NULL,  -- Events among them
    c_index DOUBLE,  -- Harrell's C of the signature, or a classifier's ROC AUC, within strata and folds
    published_c_index DOUBLE,  -- The same of the published one
    difference DOUBLE,  -- The first minus the second
    std_error DOUBLE,  -- Standard error of the paired difference
    note VARCHAR,  -- Why there is no value
    PRIMARY KEY (signature, basis, published, cohort)
);

-- One row per signature and published signature: the rows of published_cohorts, pooled by random effects.
CREATE TABLE published_ranking (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    basis VARCHAR NOT NULL,  -- How the patients were held out: external, test, left out or cross-validated
    published VARCHAR NOT NULL,  -- Name of the list, or of an imported signature
    rank INTEGER,  -- The published one's place by difference, from 1; the signature takes the place at 0
    cohorts INTEGER NOT NULL,  -- Cohorts in which both have scores
    patients INTEGER NOT NULL,  -- Patients that both scored
    events INTEGER NOT NULL,  -- Events among them
    c_index DOUBLE,  -- Harrell's C of the signature, averaged with the weights of the difference
    published_c_index DOUBLE,  -- The same of the published one
    difference DOUBLE,  -- The first minus the second
    std_error DOUBLE,  -- Standard error; its variance is doubled where cohorts or folds trained each other's scores
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test against 0
    holm_p_value DOUBLE,  -- The same, adjusted for all the published signatures of this basis
    note VARCHAR,  -- Why there is no value, or which cohorts are missing
    PRIMARY KEY (signature, basis, published)
);

-- One row per signature and held-out cohort, and one for those pooled: the score beside a proliferation score.
CREATE TABLE proliferation_tests (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    basis VARCHAR NOT NULL,  -- How the patients were held out: external, test, left out or cross-validated
    cohort VARCHAR,  -- Name of the cohort in the study file; NULL for the pooled row
    genes INTEGER,  -- Proliferation genes that the cohort measures
    patients INTEGER NOT NULL,  -- Patients with both scores
    events INTEGER NOT NULL,  -- Events among them
    correlation DOUBLE,  -- Pearson's r between the two scores
    hazard_ratio DOUBLE,  -- Per SD of the signature's score, in a Cox model of both
    std_error DOUBLE,  -- Standard error of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    note VARCHAR,  -- Why there is no value, or which cohorts are missing
    UNIQUE (signature, basis, cohort)
);
