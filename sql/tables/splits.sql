-- One row per sample that enters an analysis. All samples of a patient share one subset.
CREATE TABLE splits (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    subset VARCHAR NOT NULL,  -- train or test in a discovery cohort, external in a validation cohort
    PRIMARY KEY (cohort, sample)
);

-- One row per clinical variable, or level of one, compared between the training and test subsets.
CREATE TABLE split_balance (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    variable VARCHAR NOT NULL,  -- event, time_years, stage, sex, age or a class label
    level VARCHAR,  -- Level of a factor; NULL for a number
    train DOUBLE,  -- Training samples at this level, or their mean for a number
    test DOUBLE,  -- Test samples at this level, or their mean for a number
    method VARCHAR,  -- chi-squared, or t for Welch's test
    p_value DOUBLE  -- For the variable as a whole; NULL where it does not vary
);

-- One row per subset, with the effect that it could detect at 80% power and two-sided 5% (Schoenfeld).
CREATE TABLE split_power (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    patients INTEGER NOT NULL,  -- Patients eligible for survival analysis
    events INTEGER NOT NULL,  -- Observed events among them
    detectable_hazard_ratio DOUBLE,  -- Between two risk groups of equal size; NULL without events
    detectable_per_sd DOUBLE,  -- Hazard ratio per standard deviation of a score; NULL without events
    PRIMARY KEY (cohort, subset)
);
