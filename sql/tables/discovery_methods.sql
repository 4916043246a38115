-- One row per training sample, where the filter looks for outliers. Each cohort is clustered alone.
CREATE TABLE sample_clustering (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Training sample
    height DOUBLE,  -- Where it joins the centre of the main cluster, by average linkage on 1 - Pearson's r
    cut DOUBLE,  -- Height at which the tree was cut
    outlier BOOLEAN NOT NULL,  -- Whether it lies above the cut, in a cohort with nine in ten samples below
    PRIMARY KEY (signature, cohort, sample)
);

-- One row per regulator with a target among the filtered genes, for the `regulon` transform.
CREATE TABLE regulators (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    regulator VARCHAR NOT NULL,  -- Source in the network file
    targets INTEGER NOT NULL,  -- Its targets among the filtered genes
    repressed INTEGER NOT NULL,  -- Those of them that count negatively
    kept BOOLEAN NOT NULL,  -- Whether it has enough targets to be screened
    PRIMARY KEY (signature, regulator)
);

-- One row per feature offered to the survival forest of the `cox-forest` screen.
CREATE TABLE minimal_depth (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event, gene or derived feature
    depth DOUBLE,  -- Mean depth of its first split in a tree; the root is 0, and less is stronger
    threshold DOUBLE,  -- Mean depth expected if splits chose features at random
    kept BOOLEAN NOT NULL,  -- Whether it lies below the threshold and passed the Cox screen too
    PRIMARY KEY (signature, feature)
);

-- One row per feature and discovery cohort, for the `logrank` screen.
CREATE TABLE cohort_screen (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event, gene or derived feature
    discovery_cohort VARCHAR NOT NULL,  -- Cohort whose training patients were split at their own median
    z DOUBLE,  -- Log-rank statistic, positive where high values fare worse; NULL if constant in this cohort
    p_value DOUBLE,  -- Two-sided permutation p-value in this cohort
    fisher_p_value DOUBLE,  -- Fisher's combination over cohorts, the same in each row of a feature
    max_p_value DOUBLE,  -- The maxP combination over cohorts, the same in each row of a feature
    PRIMARY KEY (signature, feature, discovery_cohort)
);

-- One row per feature offered to `variable-hunting`.
CREATE TABLE variable_hunting (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event, gene or derived feature
    drawn INTEGER NOT NULL,  -- Repeats in which the forest was offered it
    chosen INTEGER NOT NULL,  -- Repeats in which it entered the model
    kept BOOLEAN NOT NULL,  -- Whether it was selected, by chosen / drawn
    PRIMARY KEY (signature, feature)
);

-- One row per distinct training score, for the `roc` cut-off. The curve is apparent: it is no validation.
CREATE TABLE cutoff_roc (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    horizon_years DOUBLE NOT NULL,  -- Time by which an event makes a case
    threshold DOUBLE NOT NULL,  -- Scores above this are called positive
    true_positive_rate DOUBLE,  -- Sensitivity, by the nearest-neighbour estimator
    false_positive_rate DOUBLE,  -- One minus specificity, by the nearest-neighbour estimator
    chosen BOOLEAN NOT NULL,  -- Whether the cut-off lies between this threshold and the next
    PRIMARY KEY (signature, horizon_years, threshold)
);
