-- One row per value of a classifier's label in a cohort.
CREATE TABLE classes (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    value VARCHAR NOT NULL,  -- Value of the label column
    positive BOOLEAN NOT NULL,  -- Whether it belongs to the positive class; every other value is negative
    samples INTEGER NOT NULL,  -- Included samples with this value
    PRIMARY KEY (signature, cohort, value)
);

-- One row per feature that Boruta confirmed or SVFS chose, in training samples.
CREATE TABLE classifier_features (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event or gene
    rank INTEGER NOT NULL,  -- From 1, the best
    importance DOUBLE,  -- Boruta: mean Gini importance. SVFS: mean mutual information with the label, in nats
    frequency DOUBLE,  -- Share of SVFS repeats that chose it; NULL for Boruta
    kept BOOLEAN NOT NULL,  -- Whether the classifier uses it
    PRIMARY KEY (signature, feature)
);

-- One row per number of features tried, cross-validated by patient within the training samples.
CREATE TABLE classifier_sizes (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    n_features INTEGER NOT NULL,  -- How many of the best-ranked features the classifier was given
    error DOUBLE,  -- Mean of the two classes' error rates, at a probability of 0.5
    brier DOUBLE,  -- Mean of the two classes' Brier scores; breaks ties in error
    roc_auc DOUBLE,  -- Area under the ROC curve of the held-out probabilities
    chosen BOOLEAN NOT NULL,  -- Whether the signature has this size; as the best of several, its row is a little flattering
    selection_repeated BOOLEAN NOT NULL,  -- Whether each fold ranked the features afresh; if not, every row is optimistic
    PRIMARY KEY (signature, n_features)
);

-- One row per cell of a classifier's confusion matrix, at its locked cut-off.
CREATE TABLE confusion_matrix (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    actual BOOLEAN NOT NULL,  -- Whether the samples belong to the positive class
    predicted BOOLEAN NOT NULL,  -- Whether their probability is above the cut-off
    samples INTEGER NOT NULL,  -- Samples in this cell
    PRIMARY KEY (signature, cohort, subset, actual, predicted)
);

-- One row per distinct score: the points of a classifier's ROC and precision-recall curves.
CREATE TABLE classifier_curves (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    subset VARCHAR NOT NULL,  -- train, test or external; for the primary signature also left out or cross-validated
    apparent BOOLEAN NOT NULL,  -- Whether these patients helped to make the signature, which flatters it
    threshold DOUBLE NOT NULL,  -- Samples with at least this probability are called positive
    recall DOUBLE,  -- Share of positive samples that are called (sensitivity)
    false_positive_rate DOUBLE,  -- Share of negative samples that are called (1 - specificity)
    precision DOUBLE,  -- Share of called samples that are positive
    PRIMARY KEY (signature, cohort, subset, threshold)
);

-- One row per sample and scaling: principal components of all cohorts, on the features that a classifier reads.
CREATE TABLE cohort_pca (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    scaling VARCHAR NOT NULL,  -- measured, scaled (min-max within each sample), or quantile (all samples normalized together)
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Name of the sample
    positive BOOLEAN NOT NULL,  -- Whether it belongs to the positive class
    pc1 DOUBLE,  -- First principal component
    pc2 DOUBLE,  -- Second principal component
    pc1_variance DOUBLE,  -- Share of the variance that the first explains
    pc2_variance DOUBLE,  -- Share of the variance that the second explains
    PRIMARY KEY (signature, scaling, cohort, sample)
);
