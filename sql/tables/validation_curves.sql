-- One row per time at which patients leave a risk group: the steps of its curve, from time 0.
CREATE TABLE survival_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR,  -- Name of the secondary endpoint; NULL for the cohort's main one
    grouping VARCHAR NOT NULL,  -- cutoff, or quartiles of the training scores
    risk_group VARCHAR NOT NULL,  -- low or high; Q1 (lowest scores) to Q4
    estimator VARCHAR NOT NULL,  -- kaplan-meier (event-free share), or cumulative-incidence where events compete
    time_years DOUBLE NOT NULL,  -- Time of the step
    estimate DOUBLE NOT NULL,  -- Height of the curve from this time on
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    at_risk INTEGER NOT NULL,  -- Patients followed until this time or longer; at other times, take the next row
    events INTEGER NOT NULL,  -- Events at this time
    censored INTEGER NOT NULL  -- Patients last seen without any event at this time
);

-- One row per risk group, compared with the lowest group that has patients.
CREATE TABLE risk_groups (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR,  -- Name of the secondary endpoint; NULL for the cohort's main one
    grouping VARCHAR NOT NULL,  -- cutoff, or quartiles of the training scores
    risk_group VARCHAR NOT NULL,  -- low or high; Q1 (lowest scores) to Q4
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    hazard_ratio DOUBLE,  -- Against the lowest group, within strata; Fine and Gray's where events compete
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    logrank_p DOUBLE,  -- Log-rank test across all groups of this grouping, within strata; Gray's test where events compete
    note VARCHAR,  -- Why there is no value, or how to read it
    cause_specific_hazard_ratio DOUBLE,  -- Where events compete, the ratio that counts them as censoring
    cause_specific_low DOUBLE,  -- Lower end of its 95% interval
    cause_specific_high DOUBLE,  -- Upper end of its 95% interval
    UNIQUE (signature, cohort, subset, endpoint, grouping, risk_group)
);

-- One row per model and time: the cumulative/dynamic AUC over follow-up.
CREATE TABLE auc_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    model VARCHAR NOT NULL,  -- score, clinical (covariates alone) or combined (covariates and score)
    time_years DOUBLE NOT NULL,  -- Cases have an event before this time
    auc DOUBLE,  -- Chance that a case outranks a control
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    patients INTEGER NOT NULL,  -- For the score, all patients; for the other models, those with every covariate
    events INTEGER NOT NULL  -- Events among them
);

-- One row per corner of a time-dependent ROC curve. Cases are placed among the controls of their own stratum and fold.
CREATE TABLE roc_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    horizon_years DOUBLE NOT NULL,  -- Cases have an event before this time
    model VARCHAR NOT NULL,  -- score, clinical (covariates alone), combined (covariates and score) or covariate
    covariate VARCHAR,  -- The one covariate, scored by its terms in the clinical model
    point INTEGER NOT NULL,  -- Order along the curve, from 1
    false_positive_rate DOUBLE NOT NULL,  -- One minus specificity
    true_positive_rate DOUBLE NOT NULL  -- Sensitivity, with censoring weights
);

-- One row per curve of roc_curves: its area.
CREATE TABLE roc_areas (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    horizon_years DOUBLE NOT NULL,  -- Cases have an event before this time
    model VARCHAR NOT NULL,  -- score, clinical (covariates alone), combined (covariates and score) or covariate
    covariate VARCHAR,  -- The one covariate, scored by its terms in the clinical model
    patients INTEGER NOT NULL,  -- For the score, all patients; for the other models, those with every covariate
    auc DOUBLE,  -- Chance that a case outranks a control
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    note VARCHAR,  -- Why there is no value, or how to read it
    events INTEGER NOT NULL,  -- Events among the patients
    UNIQUE (signature, cohort, subset, horizon_years, model, covariate)
);

-- One row per group of patients with similar predicted risk.
CREATE TABLE calibration (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    model VARCHAR NOT NULL,  -- score, or combined (covariates and score, as in the nomogram)
    horizon_years DOUBLE NOT NULL,  -- Risks are of an event by this time
    bin INTEGER NOT NULL,  -- From 1, the lowest predicted risk
    patients INTEGER NOT NULL,  -- Patients in the group
    predicted DOUBLE,  -- Mean predicted risk
    observed DOUBLE,  -- One minus Kaplan-Meier; NULL where the group's follow-up ends too early
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    PRIMARY KEY (signature, cohort, subset, model, horizon_years, bin)
);

-- One row per strategy and threshold: the net benefit of treating patients whose risk exceeds it.
CREATE TABLE decision_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    horizon_years DOUBLE NOT NULL,  -- Risks are of an event by this time
    strategy VARCHAR NOT NULL,  -- all (treat everybody), score, clinical or combined; treating nobody gives 0
    threshold DOUBLE NOT NULL,  -- Risk above which a patient is treated
    net_benefit DOUBLE,  -- True positives less false positives weighted by the threshold's odds, per patient
    patients INTEGER NOT NULL,  -- Patients; with the locked models, those with every covariate
    events INTEGER NOT NULL,  -- Events among them
    PRIMARY KEY (signature, cohort, subset, horizon_years, strategy, threshold)
);
