-- One row per fold of cross-validation, in which all of discovery was repeated.
CREATE TABLE cv_folds (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    repeat INTEGER NOT NULL,  -- From 1
    fold INTEGER NOT NULL,  -- From 1
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    n_features INTEGER NOT NULL,  -- Size of the signature found without these patients; 0 for none
    value DOUBLE,  -- Harrell's C, or a classifier's ROC AUC; 0.5 for no signature; NULL without comparable pairs
    PRIMARY KEY (signature, repeat, fold)
);

-- One row per training sample and repeat: its score from a signature that never saw it.
CREATE TABLE cv_scores (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Identifier of the sample
    repeat INTEGER NOT NULL,  -- From 1
    fold INTEGER NOT NULL,  -- From 1
    score DOUBLE,  -- In SDs from the mean of that fold's training scores; 0 for no signature
    PRIMARY KEY (signature, cohort, sample, repeat)
);

-- One row per feature that is in the signature, or was chosen in any fold.
CREATE TABLE selection_frequencies (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event, gene or derived feature
    frequency DOUBLE NOT NULL,  -- Share of the folds that chose it
    in_signature BOOLEAN NOT NULL,  -- Whether the locked signature has it
    PRIMARY KEY (signature, feature)
);

-- One row per draw from a null distribution.
CREATE TABLE null_distributions (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    kind VARCHAR NOT NULL,  -- permutation (of outcomes) or random_signature
    statistic VARCHAR NOT NULL,  -- What was measured, in words
    draw INTEGER NOT NULL,  -- From 1
    value DOUBLE,  -- The statistic in this draw
    observed DOUBLE,  -- The statistic of the real analysis
    PRIMARY KEY (signature, kind, draw)
);

-- One row per cap on the number of features: what cross-validation gives with `select: {features: N}`.
CREATE TABLE panel_sizes (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    max_features INTEGER NOT NULL,  -- The cap; the largest is the signature's own
    median_features DOUBLE NOT NULL,  -- How many the folds' signatures had
    value DOUBLE,  -- Cross-validated C, on the same folds for every cap
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, max_features)
);

-- One row per discovery cohort: how the signature found without it does there. meta_analysis pools them as left out.
CREATE TABLE leave_one_cohort_out (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- The cohort that was left out
    training_patients INTEGER NOT NULL,  -- Samples of the other cohorts, without patients who are in this one too
    patients INTEGER NOT NULL,  -- Samples of this cohort that were scored; never those of a test split
    events INTEGER NOT NULL,  -- Events, or positive samples, among them
    n_features INTEGER NOT NULL,  -- Size of the signature found without it; 0 for none
    measured INTEGER NOT NULL,  -- How many of those this cohort measures
    coverage DOUBLE,  -- Their mean share of the signature's absolute weight
    fidelity DOUBLE,  -- Mean expected correlation of the score with that from all features; NULL without loadings
    value DOUBLE,  -- Harrell's C, or a classifier's ROC AUC, within strata
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, cohort)
);

-- One row per training sample: its score from the signature that was found without its cohort.
CREATE TABLE left_out_scores (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    score DOUBLE NOT NULL,  -- Higher is worse; comparable within a cohort only
    risk_group VARCHAR,  -- high above that signature's cut-off, else low
    PRIMARY KEY (signature, cohort, sample)
);
