-- One row per risk group's restricted mean survival time (RMST) in a subset of a cohort, and one for their difference.
CREATE TABLE restricted_means (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    horizon_years DOUBLE NOT NULL,  -- Time up to which survival is counted
    term VARCHAR NOT NULL,  -- low, high or difference (high less low); only the last where the whole subset has no RMST
    within_strata BOOLEAN,  -- For the difference, whether it is averaged over strata; a group's RMST never is
    patients INTEGER NOT NULL,  -- Patients in the group, or in the comparison
    events INTEGER NOT NULL,  -- Events among them before the horizon
    years DOUBLE,  -- The RMST, or the difference, which is negative where the high-risk group does worse
    std_error DOUBLE,  -- Its standard error
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    p_value DOUBLE,  -- For the difference, of the two-sided Wald test
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (signature, cohort, subset, term)
);
