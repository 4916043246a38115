-- One row per analysis under biology and place that it ran on.
CREATE TABLE biology (
    analysis VARCHAR NOT NULL,  -- Its key under biology in the study file
    signature VARCHAR,  -- Name of the signature, where the analysis is of one
    cohort VARCHAR,  -- Name of the cohort, where the analysis is of one
    summary VARCHAR NOT NULL,  -- What was tested and found, or why nothing could be
    graphml VARCHAR,  -- The network's file in the results folder; NULL without one
    UNIQUE (analysis, signature, cohort)
);
