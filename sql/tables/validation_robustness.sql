-- One row per clinical variable, or level of one, in a subset of a cohort.
CREATE TABLE baseline_characteristics (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    position INTEGER NOT NULL,  -- Order of the rows within the subset, from 1
    variable VARCHAR NOT NULL,  -- patients, events, follow-up (years, by reverse Kaplan-Meier) or a clinical column
    level VARCHAR,  -- A level, or missing; NULL for a count or a number's summary
    patients INTEGER NOT NULL,  -- Patients at this level, or with a value
    share DOUBLE,  -- Of the subset; NULL for a number's summary
    median DOUBLE,  -- Median of a number
    lower_quartile DOUBLE,  -- Its first quartile
    upper_quartile DOUBLE,  -- Its third quartile
    PRIMARY KEY (cohort, subset, position)
);

-- One row per level of a clinical variable; a number is split at its named cuts, or else at its median.
CREATE TABLE subgroups (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    variable VARCHAR NOT NULL,  -- Clinical column
    level VARCHAR NOT NULL,  -- The subgroup
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    hazard_ratio DOUBLE,  -- Per SD of the score in the whole subset
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test within the subgroup
    interaction_p DOUBLE,  -- Likelihood-ratio test that the hazard ratio is the same at every level
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, cohort, subset, variable, level)
);

-- One row per minimum follow-up: Harrell's C without the patients who were censored earlier.
CREATE TABLE follow_up_concordance (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    minimum_years DOUBLE NOT NULL,  -- Patients without an event need at least this much follow-up
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    c_index DOUBLE,  -- Conditional on outcome, so no estimate of accuracy in new patients
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, cohort, subset, minimum_years)
);

-- One row per level of a clinical variable or batch: the scores there. A number is split as in subgroups.
CREATE TABLE score_associations (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    variable VARCHAR NOT NULL,  -- Clinical column, or batch
    level VARCHAR NOT NULL,  -- The group
    patients INTEGER NOT NULL,  -- Patients in the group
    minimum DOUBLE,  -- Lowest score
    lower_quartile DOUBLE,  -- First quartile of the scores
    median DOUBLE,  -- Median score
    upper_quartile DOUBLE,  -- Third quartile of the scores
    maximum DOUBLE,  -- Highest score
    test VARCHAR NOT NULL,  -- wilcoxon for two groups, kruskal-wallis for more
    p_value DOUBLE,  -- Test that scores are alike in all groups of the variable
    PRIMARY KEY (signature, cohort, subset, variable, level)
);

-- One row per check of a cohort with a batch column or strata. Each combination of them counts as a batch.
CREATE TABLE batch_checks (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    metric VARCHAR NOT NULL,  -- batches, score_variance_explained, score_p, outcome_p, stratified_hazard_ratio (per SD), stratified_p, stratified_c_index
    value DOUBLE,  -- The estimate
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, cohort, subset, metric)
);

-- One row per metric of a signature against a secondary endpoint, with the same scores.
CREATE TABLE secondary_metrics (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR NOT NULL,  -- Name of the secondary endpoint
    metric VARCHAR NOT NULL,  -- As in validation_metrics, without those of absolute risk
    horizon_years DOUBLE,  -- The time at which a time-dependent metric is taken
    value DOUBLE,  -- The estimate
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    UNIQUE (signature, cohort, subset, endpoint, metric, horizon_years)
);

-- One row per pair of samples that may be one patient, and kind of evidence.
CREATE TABLE duplicates (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- The sample in that cohort
    other_cohort VARCHAR NOT NULL,  -- The cohort of its match, which may be the same
    other_sample VARCHAR NOT NULL,  -- The sample that it matches
    evidence VARCHAR NOT NULL,  -- accession, profile, identifier or clinical
    certain BOOLEAN NOT NULL,  -- True for an accession, a clear profile, or agreements that chance cannot explain
    correlation DOUBLE,  -- Of the two profiles, over standardized variable features
    runner_up DOUBLE,  -- The best correlation of either with anybody else
    note VARCHAR  -- What matched
);
