-- One row per clinical variable, or level of one, in a subset of a cohort.
CREATE TABLE baseline_characteristics (
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    position INTEGER,  -- Order of the rows within the subset, from 1
    variable VARCHAR,  -- patients, events, follow-up (years, by reverse Kaplan-Meier) or a clinical column
    level VARCHAR,  -- A level, or missing; NULL for a count or a number's summary
    patients INTEGER,  -- Patients at this level, or with a value
    share DOUBLE,  -- Of the subset; NULL for a number's summary
    median DOUBLE,  -- Median of a number
    lower_quartile DOUBLE,  -- Its first quartile
    upper_quartile DOUBLE  -- Its third quartile
);

-- One row per level of a clinical variable; a number is split at its median.
CREATE TABLE subgroups (
    signature VARCHAR,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    apparent BOOLEAN,  -- Whether these patients helped to make the signature, which flatters it
    variable VARCHAR,  -- Clinical column
    level VARCHAR,  -- The subgroup
    patients INTEGER,  -- Patients in this row
    events INTEGER,  -- Events among them
    hazard_ratio DOUBLE,  -- Per SD of the score in the whole subset
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test within the subgroup
    interaction_p DOUBLE,  -- Likelihood-ratio test that the hazard ratio is the same at every level
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per minimum follow-up: Harrell's C without the patients who were censored earlier.
CREATE TABLE follow_up_concordance (
    signature VARCHAR,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    apparent BOOLEAN,  -- Whether these patients helped to make the signature, which flatters it
    minimum_years DOUBLE,  -- Patients without an event need at least this much follow-up
    patients INTEGER,  -- Patients in this row
    events INTEGER,  -- Events among them
    c_index DOUBLE,  -- Conditional on outcome, so no estimate of accuracy in new patients
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per level of a clinical variable or batch: the scores there. A number is split at its median.
CREATE TABLE score_associations (
    signature VARCHAR,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    apparent BOOLEAN,  -- Whether these patients helped to make the signature, which flatters it
    variable VARCHAR,  -- Clinical column, or batch
    level VARCHAR,  -- The group
    patients INTEGER,  -- Patients in the group
    minimum DOUBLE,  -- Lowest score
    lower_quartile DOUBLE,  -- First quartile of the scores
    median DOUBLE,  -- Median score
    upper_quartile DOUBLE,  -- Third quartile of the scores
    maximum DOUBLE,  -- Highest score
    test VARCHAR,  -- wilcoxon for two groups, kruskal-wallis for more
    p_value DOUBLE  -- Test that scores are alike in all groups of the variable
);

-- One row per check of a cohort with a batch column.
CREATE TABLE batch_checks (
    signature VARCHAR,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    apparent BOOLEAN,  -- Whether these patients helped to make the signature, which flatters it
    metric VARCHAR,  -- batches, score_variance_explained, score_p, outcome_p, stratified_hazard_ratio (per SD), stratified_p, stratified_c_index
    value DOUBLE,  -- The estimate
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per metric of a signature against a secondary endpoint, with the same scores.
CREATE TABLE secondary_metrics (
    signature VARCHAR,  -- Name of the signature in the study file
    cohort VARCHAR,  -- Name of the cohort in the study file
    subset VARCHAR,  -- train, test or external
    apparent BOOLEAN,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR,  -- Name of the secondary endpoint
    metric VARCHAR,  -- As in validation_metrics, without those of absolute risk
    horizon_years DOUBLE,  -- The time at which a time-dependent metric is taken
    value DOUBLE,  -- The estimate
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per pair of samples that may be one patient, and kind of evidence.
CREATE TABLE duplicates (
    cohort VARCHAR,  -- Name of the cohort in the study file
    sample VARCHAR,  -- The sample in that cohort
    other_cohort VARCHAR,  -- The cohort of its match, which may be the same
    other_sample VARCHAR,  -- The sample that it matches
    evidence VARCHAR,  -- accession, profile, identifier or clinical
    certain BOOLEAN,  -- True for an accession, a clear profile, or agreements that chance cannot explain
    correlation DOUBLE,  -- Of the two profiles, over standardized variable features
    runner_up DOUBLE,  -- The best correlation of either with anybody else
    note VARCHAR  -- What matched
);
