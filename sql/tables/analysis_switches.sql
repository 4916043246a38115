-- One row per pair of events in one gene that move in opposite directions from normal tissue to tumour.
CREATE TABLE splicing_switches (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    gene VARCHAR NOT NULL,  -- The gene of both events
    rising VARCHAR NOT NULL,  -- The event with higher PSI in tumours
    falling VARCHAR NOT NULL,  -- The event with lower PSI in tumours
    rising_change DOUBLE NOT NULL,  -- Mean PSI of the rising event in tumours, minus that in normal tissue
    falling_change DOUBLE NOT NULL,  -- The same for the falling event
    correlation DOUBLE NOT NULL,  -- Spearman's r between the two, over tumours and normal samples
    PRIMARY KEY (cohort, rising, falling)
);

-- One row per event compared between tumours and normal tissue in the search for switches.
CREATE TABLE tumour_events (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    feature VARCHAR NOT NULL,  -- Splicing event
    gene VARCHAR NOT NULL,  -- Its gene
    mean_normal DOUBLE,  -- Mean PSI in normal tissue
    mean_tumour DOUBLE,  -- Mean PSI in tumours
    p_value DOUBLE,  -- Two-sided Wilcoxon rank-sum test
    fdr DOUBLE,  -- Benjamini-Hochberg adjusted p-value
    importance DOUBLE,  -- Mean Gini importance over Boruta's rounds
    confirmed BOOLEAN NOT NULL,  -- Whether Boruta confirmed it
    PRIMARY KEY (cohort, feature)
);
