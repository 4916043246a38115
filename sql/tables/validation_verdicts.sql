-- One row per metric, pooled over held-out cohorts by random effects (REML).
CREATE TABLE meta_analysis (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    subset VARCHAR NOT NULL,  -- external; test for the test splits; or left out, from leave_one_cohort_out
    metric VARCHAR NOT NULL,  -- c_index, hazard_ratio_per_sd, hazard_ratio (of groups), adjusted_hazard_ratio, partly_adjusted_hazard_ratio, cause_specific_hazard_ratio_per_sd or roc_auc
    cohorts INTEGER NOT NULL,  -- Cohorts that gave an estimate; with one, the row is that cohort's
    patients INTEGER,  -- Patients in this row
    events INTEGER,  -- Events among them
    value DOUBLE,  -- The pooled estimate
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test against 0.5, or against 1 for a ratio
    tau2 DOUBLE,  -- Variance between cohorts
    i2 DOUBLE,  -- Share of the variation that is between cohorts, from 0 to 1
    heterogeneity_p DOUBLE,  -- Cochran's Q test
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, subset, metric)
);

-- One row per cohort in a meta-analysis. A patient found in two cohorts counts only in the larger.
CREATE TABLE meta_analysis_cohorts (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    subset VARCHAR NOT NULL,  -- external; test for the test splits; or left out, from leave_one_cohort_out
    metric VARCHAR NOT NULL,  -- c_index, hazard_ratio_per_sd, hazard_ratio (of groups), adjusted_hazard_ratio, partly_adjusted_hazard_ratio, cause_specific_hazard_ratio_per_sd or roc_auc
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    endpoint VARCHAR,  -- The cohort's endpoint
    patients INTEGER,  -- Patients in this row
    events INTEGER,  -- Events among them
    value DOUBLE,  -- The cohort's estimate
    std_error DOUBLE,  -- Standard error: for a ratio, of its logarithm; for C, the one that it has by chance
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    weight DOUBLE,  -- Share of the pooled estimate; NULL for a cohort that was left out
    note VARCHAR,  -- Why there is no value, or how to read it
    batches INTEGER,  -- Strata within which its patients were compared; 1 without batch or strata
    adjusted_for VARCHAR,  -- For an adjusted hazard ratio, the covariates of its model
    stratified_by VARCHAR,  -- The variables that make those strata
    competing_events INTEGER,  -- With any, its figures are those of the cumulative incidence
    lopsided BOOLEAN,  -- For hazard_ratio: whether the cut-off leaves under a tenth on one side, so that it is not pooled
    PRIMARY KEY (signature, subset, metric, cohort)
);

-- One row per kind of held-out patients: Harrell's C of the locked models without and with the score, pooled by random effects.
CREATE TABLE pooled_gains (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    subset VARCHAR NOT NULL,  -- external, test or cross-validated
    cohorts INTEGER NOT NULL,  -- Cohorts that gave an estimate; with one, the row is that cohort's
    patients INTEGER NOT NULL,  -- Their patients with every covariate, each counted once
    events INTEGER NOT NULL,  -- Events among them
    clinical DOUBLE NOT NULL,  -- With covariates alone, averaged with the weights of the difference
    combined DOUBLE NOT NULL,  -- With covariates and score, likewise
    difference DOUBLE NOT NULL,  -- Combined minus clinical
    std_error DOUBLE,  -- Standard error of the difference; NULL where both models are the same
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test of no difference
    note VARCHAR,  -- How to read it
    adjusted_for VARCHAR,  -- The covariates of both models: those that vary among training patients
    PRIMARY KEY (signature, subset)
);

-- One row per signature: what the evidence from held-out patients supports.
CREATE TABLE verdicts (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    position INTEGER NOT NULL,  -- Order in the study file, from 1; all but the first are Holm-adjusted
    verdict VARCHAR NOT NULL,  -- validated, inconsistent, not confirmed, internal evidence only, no evidence, not tested or no signature
    basis VARCHAR,  -- Source of the figure that leads: external, left out, cross-validation or test
    metric VARCHAR,  -- c_index, or roc_auc for a classifier
    value DOUBLE,  -- The figure that leads
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    external_p DOUBLE,  -- Pooled external figure against 0.5, two-sided, adjusted; 1 where it is below 0.5
    test_p DOUBLE,  -- The same for the test split
    permutation_p DOUBLE,  -- From permuted outcomes, adjusted
    adds_to_clinical BOOLEAN,  -- Whether the held-out test beside every covariate is significant; NULL where that is not established
    added_value_p DOUBLE,  -- That test's p-value, adjusted; 1 where the effect points the wrong way
    detectable DOUBLE,  -- The hazard ratio between halves, or a classifier's ROC AUC, that had 80% power; NULL where the cohorts disagree
    summary VARCHAR NOT NULL,  -- The verdict in plain sentences, its warnings last
    cv_p DOUBLE,  -- The cross-validated figure against 0.5, adjusted; NULL where permutations or left_out_p test it
    signatures_tried INTEGER,  -- The most distinct signatures of this study that one of its held-out cohorts has judged
    warnings VARCHAR,  -- What a reader must know beside the verdict, one warning to a line
    left_out_p DOUBLE,  -- The pooled figure of the cohorts left out against 0.5, adjusted; NULL where permutations test it
    opening VARCHAR,  -- How the summary begins. This column and the next four are its parts, without the warnings
    main_finding VARCHAR,  -- Its sentences on the figure that leads
    other_findings VARCHAR,  -- Those on the other held-out patients
    reservations VARCHAR,  -- Those on what was not tested, on power, and on the number of tries
    added_finding VARCHAR,  -- Those on what it adds to the covariates, to be read after main_finding
    promoted_from INTEGER,  -- For a signature promoted after it was judged, the size of the family that multiplies its p-values
    PRIMARY KEY (signature)
);

-- One row per statement of a verdict's summary: a code, its values, and the words that are made from them.
CREATE TABLE findings (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    position INTEGER NOT NULL,  -- Order in the summary, from 1
    part VARCHAR NOT NULL,  -- opening, main, other, reservation, added or warning
    code VARCHAR NOT NULL,  -- What was found, such as adds, not_established, explained_by, omitted or changes_with_time
    details VARCHAR NOT NULL,  -- Its values, as JSON. An estimate is a list of itself and its 95% limits
    text VARCHAR NOT NULL,  -- The statement in words
    PRIMARY KEY (signature, position)
);
