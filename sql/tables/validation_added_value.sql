-- One row per term of the two Cox models that are locked on training patients.
CREATE TABLE clinical_models (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    model VARCHAR,  -- clinical (covariates alone) or combined (covariates and score)
    term VARCHAR,  -- A covariate, one of its levels, its excess above a knot, or score
    coefficient DOUBLE,  -- Log hazard ratio; for the score, per training SD
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per tick of the combined model's nomogram.
CREATE TABLE nomogram (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    position INTEGER NOT NULL,  -- Order of the axes, from 1. A number whose effect turns has an axis for each arm
    axis VARCHAR NOT NULL,  -- Title of the axis
    kind VARCHAR NOT NULL,  -- variable (on the scale of points, 0 to 100) or risk (on the scale of total points)
    label VARCHAR NOT NULL,  -- Text of the tick
    points DOUBLE  -- Place of the tick
);

-- One row per metric: the locked models with and without the score, on the same patients.
CREATE TABLE added_value (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    metric VARCHAR NOT NULL,  -- c_index, auc or brier (for which lower is better)
    horizon_years DOUBLE,  -- The time at which a time-dependent metric is taken
    patients INTEGER NOT NULL,  -- Scored patients with every covariate
    clinical DOUBLE,  -- With covariates alone
    combined DOUBLE,  -- With covariates and score
    difference DOUBLE,  -- Combined minus clinical
    std_error DOUBLE,  -- Standard error of the paired difference
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test of no difference
    note VARCHAR,  -- Why there is no value, or how to read it
    events INTEGER NOT NULL,  -- Events among the patients
    UNIQUE (signature, cohort, subset, metric, horizon_years)
);

-- One row per term of a Cox model that tests the score in these patients. Nothing fitted here predicts.
CREATE TABLE adjusted_tests (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    model VARCHAR NOT NULL,  -- unadjusted; covariates (all of them); partial (some, where too few patients have all); or marker (those and one known marker)
    marker VARCHAR,  -- The known marker in the model
    term VARCHAR NOT NULL,  -- score, a covariate or marker, or one of its levels
    role VARCHAR NOT NULL,  -- score, covariate or marker
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    hazard_ratio DOUBLE,  -- Per SD of these patients for the score and a gene; else per unit, or against the first level that has events
    std_error DOUBLE,  -- Standard error of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    note VARCHAR,  -- Why there is no value, or how to read it
    adjusted_for VARCHAR,  -- The other variables in the model
    degrees_of_freedom INTEGER  -- Of a covariate's or marker's term. Above 1 it is a spline, and its ratio that of the mean slope
);

-- One row per term of the covariates model in adjusted_tests, with its variable alone in a Cox model of the same patients.
CREATE TABLE univariable_tests (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    term VARCHAR NOT NULL,  -- As in adjusted_tests
    covariate VARCHAR,  -- The term's variable; NULL for the score
    level VARCHAR,  -- The level of a factor
    reference VARCHAR,  -- The level that it is compared with, here and in adjusted_tests
    patients INTEGER NOT NULL,  -- Patients in the model
    events INTEGER NOT NULL,  -- Events among them
    hazard_ratio DOUBLE,  -- Per SD of these patients for the score; else per unit, or against the reference
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided Wald test
    note VARCHAR  -- Why there is no value, or how to read it
);

-- One row per pair of signatures and metric, on the held-out patients that both scored.
CREATE TABLE signature_comparisons (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    other VARCHAR NOT NULL,  -- The signature it is compared with, later in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make either signature
    adjusted BOOLEAN NOT NULL,  -- Whether each score is first combined with the covariates, as in clinical_models
    metric VARCHAR NOT NULL,  -- c_index or auc; roc_auc for classifiers
    horizon_years DOUBLE,  -- The time at which a time-dependent metric is taken
    patients INTEGER NOT NULL,  -- Patients that both scored
    value DOUBLE,  -- The metric for the signature
    other_value DOUBLE,  -- The metric for the other
    difference DOUBLE,  -- Value minus other_value
    std_error DOUBLE,  -- Standard error of the paired difference
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- Two-sided test of no difference, not adjusted for multiple comparisons
    note VARCHAR,  -- Why there is no value, or how to read it
    events INTEGER NOT NULL,  -- Events among the patients
    UNIQUE (signature, other, cohort, subset, adjusted, metric, horizon_years)
);

-- One row per sample and gene that is named under markers.
CREATE TABLE marker_values (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    assay VARCHAR NOT NULL,  -- expression or copy number
    gene VARCHAR NOT NULL,  -- The gene, as the study file names it
    value DOUBLE NOT NULL  -- Expression on a log scale, or copy number as the file gives it
);
