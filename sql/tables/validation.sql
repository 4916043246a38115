-- One row per metric of a signature in one subset of a cohort, within its strata. The table populations says on whom.
CREATE TABLE validation_metrics (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    metric VARCHAR NOT NULL,  -- c_index, uno_c, hazard_ratio, logrank_p, auc, calibration_slope, brier, coverage, ...
    horizon_years DOUBLE,  -- The time at which a time-dependent metric is taken
    value DOUBLE,  -- The estimate; NULL where it cannot be computed, with the reason in note
    std_error DOUBLE,  -- Standard error; for a ratio, of its logarithm
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    note VARCHAR,  -- Why there is no value, or how to read it
    UNIQUE (signature, cohort, subset, metric, horizon_years)
);
