-- One row per signature and subset of a cohort: the patients behind its figures, and how they were compared.
CREATE TABLE populations (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    patients INTEGER NOT NULL,  -- Patients with a score and a known stratum; for a classifier, samples
    events INTEGER NOT NULL,  -- Events among them; for a classifier, positive samples
    competing_events INTEGER NOT NULL,  -- With any, ratios, tests, C and AUC are those of the cumulative incidence
    stratified_by VARCHAR,  -- The variables within whose levels patients are compared: batch, and the study's strata
    PRIMARY KEY (signature, cohort, subset)
);

-- One row per cause for which patients of a subset are in none of its figures.
CREATE TABLE omitted_patients (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    cause VARCHAR NOT NULL,  -- unscored, or unknown_stratum
    patients INTEGER NOT NULL,  -- Patients left out
    events INTEGER NOT NULL,  -- Events among them
    hazard_ratio DOUBLE,  -- Of those left out against those counted, without strata or covariates
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Of the log-rank test between them, or Gray's where events compete
    fared VARCHAR,  -- worse or better, where that p-value is below 0.05
    note VARCHAR,  -- Why there is no ratio
    PRIMARY KEY (signature, cohort, subset, cause)
);

-- For each clinical column that explains much of a score and is not adjusted for: a row per cohort, and one that pools them.
CREATE TABLE unnamed_variables (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    subset VARCHAR NOT NULL,  -- external, test, left out or cross-validated
    cohort VARCHAR,  -- Name of the cohort in the study file; NULL for the row that pools the cohorts that have the column
    variable VARCHAR NOT NULL,  -- The column
    levels INTEGER,  -- Its number of levels; NULL for a quantity, whose spline is taken out of the score instead
    explained DOUBLE,  -- Share of the score's variance within strata that it explains (adjusted R²)
    leaves_least BOOLEAN,  -- In a pooled row, whether its value is the lowest of the subset, which the verdict then quotes
    patients INTEGER NOT NULL,  -- Patients with a value of it
    events INTEGER NOT NULL,  -- Events among them
    value DOUBLE,  -- Harrell's C, or a classifier's ROC AUC, within its levels
    std_error DOUBLE,  -- Standard error; for C, the one that it has by chance
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test against 0.5
    hazard_ratio DOUBLE,  -- Per SD of the score, within its levels
    ratio_low DOUBLE,  -- Lower end of that ratio's 95% interval
    ratio_high DOUBLE,  -- Upper end of that ratio's 95% interval
    UNIQUE (signature, subset, cohort, variable)
);

-- One row per signature and subset with ten events: whether the score's cause-specific effect changes with time.
CREATE TABLE time_effects (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    p_value DOUBLE,  -- Grambsch and Therneau's test of proportional hazards, as R's cox.zph
    split_years DOUBLE NOT NULL,  -- The median time of an event, which parts early from late
    early_hazard_ratio DOUBLE,  -- Per SD of the score, up to that time
    early_low DOUBLE,  -- Lower end of its 95% interval
    early_high DOUBLE,  -- Upper end of its 95% interval
    late_hazard_ratio DOUBLE,  -- Per the same SD, after that time
    late_low DOUBLE,  -- Lower end of its 95% interval
    late_high DOUBLE,  -- Upper end of its 95% interval
    PRIMARY KEY (signature, cohort, subset)
);
