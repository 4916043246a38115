-- One row per landmark and signature or covariate: Harrell's C among the patients who are followed beyond it.
CREATE TABLE landmark_concordance (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    kind VARCHAR NOT NULL,  -- signature, or covariate (scored by its terms in the clinical model)
    predictor VARCHAR NOT NULL,  -- Name of the signature or covariate
    landmark_years DOUBLE NOT NULL,  -- The landmark; 0 for all patients
    patients INTEGER NOT NULL,  -- Patients in this row
    events INTEGER NOT NULL,  -- Events among them
    c_index DOUBLE,  -- Harrell's C
    low DOUBLE,  -- Lower end of the 95% interval
    high DOUBLE,  -- Upper end of the 95% interval
    compared_with VARCHAR,  -- The first signature that scored these patients; NULL in its own rows
    difference DOUBLE,  -- Its C minus this predictor's, on the patients who have both
    p_value DOUBLE,  -- Two-sided paired test of that difference
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (cohort, subset, kind, predictor, landmark_years)
);

-- One row per time and signature or covariate: the area under its nearest-neighbour ROC curve.
CREATE TABLE neighbour_roc_areas (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    kind VARCHAR NOT NULL,  -- signature, or covariate (scored by its terms in the clinical model)
    predictor VARCHAR NOT NULL,  -- Name of the signature or covariate
    horizon_years DOUBLE NOT NULL,  -- Cases have an event by this time
    patients INTEGER NOT NULL,  -- Patients in this row
    auc DOUBLE,  -- Area under the curve
    note VARCHAR,  -- Why there is no value, or how to read it
    PRIMARY KEY (cohort, subset, kind, predictor, horizon_years)
);

-- One row per point of a curve of neighbour_roc_areas.
CREATE TABLE neighbour_roc_curves (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    kind VARCHAR NOT NULL,  -- signature or covariate
    predictor VARCHAR NOT NULL,  -- Name of the signature or covariate
    horizon_years DOUBLE NOT NULL,  -- Cases have an event by this time
    point INTEGER NOT NULL,  -- Order along the curve, from 1
    false_positive_rate DOUBLE NOT NULL,  -- One minus specificity
    true_positive_rate DOUBLE NOT NULL  -- Sensitivity
);
