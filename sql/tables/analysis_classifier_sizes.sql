-- One row per number of features and set of held-out samples, under show_sizes. These rows choose nothing.
CREATE TABLE held_out_sizes (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- test or external
    n_features INTEGER NOT NULL,  -- How many of the best-ranked features the classifier was given
    chosen BOOLEAN NOT NULL,  -- Whether the signature has this size
    samples INTEGER NOT NULL,  -- Those of the signature's scored samples that this classifier could score too
    accuracy DOUBLE,  -- Share of samples called rightly; NULL without both classes
    f1 DOUBLE,  -- Harmonic mean of precision and recall; NULL without both classes
    recall DOUBLE,  -- Share of positive samples that are called positive
    specificity DOUBLE,  -- Share of negative samples that are called negative
    PRIMARY KEY (signature, cohort, subset, n_features)
);
