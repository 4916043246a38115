-- One row per clinical number, level of a factor, or the event: its mean or share, pooled over cohorts by random effects.
CREATE TABLE case_mix (
    variable VARCHAR NOT NULL,  -- Clinical column, or event
    level VARCHAR,  -- The level whose share is taken, in lower case; NULL for a number and for the event
    measure VARCHAR NOT NULL,  -- mean or share
    cohorts INTEGER NOT NULL,  -- Cohorts that were pooled
    patients INTEGER NOT NULL,  -- Their patients with a value, each counted once
    value DOUBLE,  -- The pooled mean or share
    std_error DOUBLE,  -- Standard error; for a share, of its log odds
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    tau2 DOUBLE,  -- Variance between cohorts, on the scale of std_error
    i2 DOUBLE,  -- Share of the variation that lies between cohorts
    heterogeneity_p DOUBLE,  -- Cochran's Q test that all cohorts are alike
    asymmetry_p DOUBLE,  -- Egger's test of funnel asymmetry; NULL with fewer than 10 cohorts
    note VARCHAR,  -- Why there is no value, or how to read it
    UNIQUE (variable, level)
);

-- One row per cohort and row of case_mix.
CREATE TABLE case_mix_cohorts (
    variable VARCHAR NOT NULL,  -- Clinical column, or event
    level VARCHAR,  -- The level whose share is taken, in lower case; NULL for a number and for the event
    measure VARCHAR NOT NULL,  -- mean or share
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    patients INTEGER NOT NULL,  -- Patients with a value, without those counted in another cohort
    value DOUBLE,  -- The mean or share. Where nobody or everybody counts, half a patient is added on each side
    std_error DOUBLE,  -- Standard error; for a share, of its log odds
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    weight DOUBLE,  -- Its share of the pooled estimate; NULL if it is left out
    note VARCHAR,  -- Why there is no value, or how to read it
    UNIQUE (variable, level, cohort)
);
