-- One row per named subgroup and endpoint, or per landmark: high against low risk there, at the locked cut-off.
CREATE TABLE subgroup_risk_groups (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR,  -- Name of the secondary endpoint; NULL for the cohort's main one
    variable VARCHAR,  -- Clinical column; NULL for a landmark
    level VARCHAR,  -- The subgroup; NULL for a landmark, or where the variable gives none
    landmark_years DOUBLE,  -- The patients are those followed beyond this time; NULL for a subgroup
    patients INTEGER,  -- Patients in this row
    events INTEGER,  -- Events among them
    high_risk INTEGER,  -- Those of the patients who are above the cut-off
    hazard_ratio DOUBLE,  -- High against low risk
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    logrank_p DOUBLE,  -- Log-rank test of high against low risk
    interaction_p DOUBLE,  -- Likelihood-ratio test that the hazard ratio is the same at every level that has one
    note VARCHAR,  -- Why there is no value, or how to read it
    UNIQUE (signature, cohort, subset, endpoint, variable, level, landmark_years)
);

-- One row per step of a risk group's curve, within a row of subgroup_risk_groups.
CREATE TABLE subgroup_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    endpoint VARCHAR,  -- Name of the secondary endpoint; NULL for the cohort's main one
    variable VARCHAR,  -- Clinical column; NULL for a landmark
    level VARCHAR,  -- The subgroup; NULL for a landmark
    landmark_years DOUBLE,  -- The patients are those followed beyond this time; NULL for a subgroup
    risk_group VARCHAR NOT NULL,  -- low or high
    estimator VARCHAR NOT NULL,  -- kaplan-meier (event-free share), or cumulative-incidence where events compete
    time_years DOUBLE NOT NULL,  -- Time of the step, counted from the landmark if there is one
    estimate DOUBLE NOT NULL,  -- Height of the curve from this time on
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    at_risk INTEGER NOT NULL,  -- Patients followed until this time or longer; at other times, take the next row
    events INTEGER NOT NULL,  -- Events at this time
    censored INTEGER NOT NULL  -- Patients last seen without any event at this time
);
