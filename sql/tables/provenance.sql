-- One row per stored result that this warehouse was built from.
CREATE TABLE materializations (
    asset VARCHAR NOT NULL,  -- Name of the Dagster asset
    cohort VARCHAR,  -- Its cohort partition, if it has one
    signature VARCHAR,  -- Its signature partition, if it has one
    fingerprint VARCHAR NOT NULL,  -- Hash of its inputs' content, its settings, the results it read and the code
    computed_at TIMESTAMP NOT NULL,  -- When the stored result was computed, in UTC
    seconds DOUBLE NOT NULL,  -- How long that took
    seed BIGINT NOT NULL,  -- The study's seed at that time
    settings VARCHAR NOT NULL,  -- The settings that it depends on, as JSON
    versions VARCHAR NOT NULL,  -- Versions of splicesig, its code and its numerical libraries, as JSON
    is_current BOOLEAN NOT NULL,  -- The same in every row. False where the published results were kept although a run has failed, or the inputs have changed, since
    PRIMARY KEY (fingerprint)
);

-- One row per file that a stored result was computed from.
CREATE TABLE input_files (
    fingerprint VARCHAR NOT NULL,  -- The result, as in materializations
    path VARCHAR NOT NULL,  -- The file, relative to the study's folder
    sha256 VARCHAR NOT NULL,  -- Hash of its content
    PRIMARY KEY (fingerprint, path)
);

-- One row per result that another result read.
CREATE TABLE lineage (
    fingerprint VARCHAR NOT NULL,  -- The result, as in materializations
    upstream VARCHAR NOT NULL,  -- Fingerprint of a result that it read
    PRIMARY KEY (fingerprint, upstream)
);

-- One row per partition that failed in the latest run. What depends on it is absent from the other tables.
CREATE TABLE failures (
    asset VARCHAR NOT NULL,  -- Name of the Dagster asset
    cohort VARCHAR,  -- Its cohort partition, if it has one
    signature VARCHAR,  -- Its signature partition, if it has one
    message VARCHAR NOT NULL,  -- What went wrong
    UNIQUE (asset, cohort, signature)
);

-- One row per remark on how an input was read or a result was reached.
CREATE TABLE notes (
    asset VARCHAR NOT NULL,  -- Name of the Dagster asset
    cohort VARCHAR,  -- Its cohort partition, if it has one
    signature VARCHAR,  -- Its signature partition, if it has one
    note VARCHAR NOT NULL  -- The remark
);

-- One row per asset check.
CREATE TABLE checks (
    asset VARCHAR NOT NULL,  -- Name of the Dagster asset
    cohort VARCHAR,  -- Its cohort partition, if it has one
    signature VARCHAR,  -- Its signature partition, if it has one
    name VARCHAR NOT NULL,  -- Name of the check
    passed BOOLEAN NOT NULL,  -- Whether it holds
    detail VARCHAR NOT NULL,  -- What was found
    UNIQUE (asset, cohort, signature, name)
);
