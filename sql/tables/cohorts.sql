-- One row per cohort.
CREATE TABLE cohorts (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    role VARCHAR NOT NULL,  -- discovery or validation
    endpoint VARCHAR,  -- What the event is
    samples INTEGER NOT NULL,  -- Samples measured, whether or not they are analysed
    patients INTEGER NOT NULL,  -- Patients eligible for survival analysis; in a study of classifiers alone, those included
    events INTEGER,  -- Events among the eligible patients
    PRIMARY KEY (cohort)
);

-- One row per measured sample, followed by the study's clinical columns.
CREATE TABLE samples (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    patient VARCHAR,  -- Patient id
    tissue VARCHAR,  -- tumour, normal, or another tissue
    psi_sample VARCHAR,  -- The sample's name in the PSI file
    expression_sample VARCHAR,  -- The sample's name in the expression file
    time_years DOUBLE,  -- Time to the event or to the last contact
    event INTEGER,  -- 1 where the event was observed, 0 where follow-up was censored
    competing INTEGER,  -- 1 where a competing event ended follow-up
    included BOOLEAN NOT NULL,  -- Whether it has a clinical record and passes keep; classifiers use these
    eligible BOOLEAN NOT NULL,  -- Whether it enters survival analysis
    PRIMARY KEY (cohort, sample)
);

-- One row per sample and secondary endpoint.
CREATE TABLE secondary_outcomes (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    endpoint VARCHAR NOT NULL,  -- Name under secondary_endpoints
    time_years DOUBLE,  -- Time to the event or to the last contact
    event INTEGER,  -- 1 where the event was observed
    PRIMARY KEY (cohort, sample, endpoint)
);

-- One row per sample left out of an analysis.
CREATE TABLE exclusions (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    sample VARCHAR NOT NULL,  -- Sample id
    reason VARCHAR NOT NULL,  -- Why it was left out
    signature VARCHAR,  -- The one signature that it is left out of; NULL for all
    cause VARCHAR NOT NULL  -- The kind of reason, without any patient's name or value; the report counts by this
);

-- One row per decision about what a cohort's files mean.
CREATE TABLE readings (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    about VARCHAR NOT NULL,  -- What was decided, such as the scale or the sample of each patient
    reading VARCHAR NOT NULL,  -- How it was read
    grounds VARCHAR NOT NULL,  -- stated by a setting, proven by the format, gene names or values, or inferred
    evidence VARCHAR NOT NULL  -- The setting that states it, or what shows it
);

-- One row per feature measured in any cohort.
CREATE TABLE features (
    assay VARCHAR NOT NULL,  -- psi or expression
    feature VARCHAR NOT NULL,  -- Splicing event or gene
    gene VARCHAR,  -- Its gene, where the name, its file, the annotation or HGNC tells
    event_type VARCHAR,  -- Kind of splicing event: as SpliceSeq spells it in its own names, and otherwise mostly as SUPPA does
    biotype VARCHAR,  -- The gene's biotype in the annotation
    exons VARCHAR,  -- SpliceSeq's numbers of the exons that PSI counts, joined by colons; a bar parts those of an ME event
    from_exon VARCHAR,  -- SpliceSeq's number of the exon before them
    to_exon VARCHAR,  -- SpliceSeq's number of the exon after them
    PRIMARY KEY (assay, feature)
);

-- One row per cohort and kind of splicing event.
CREATE TABLE event_counts (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    event_type VARCHAR NOT NULL,  -- Kind of splicing event: as SpliceSeq spells it in its own names, and otherwise mostly as SUPPA does
    events INTEGER NOT NULL,  -- Events in the cohort's PSI matrix
    genes INTEGER NOT NULL,  -- Genes that they lie in
    PRIMARY KEY (cohort, event_type)
);

-- One row per name that a cohort's source gave an event and name that it got, where coordinates or a chain renamed events.
CREATE TABLE event_names (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    given VARCHAR NOT NULL,  -- The event's name in its source
    feature VARCHAR,  -- Its name here, before any feature_map; NULL if it was left out
    inverted BOOLEAN,  -- Whether PSI here is 1 minus the source's; NULL if unmatched, or a share among two of three or more exons
    reason VARCHAR  -- Why it could not be named by its coordinates; NULL if it was
);

-- One row per cohort, kind of splicing event and reason why events were left out or could not be named by their coordinates.
CREATE TABLE unmatched_events (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    event_type VARCHAR,  -- Kind of splicing event, as in features
    reason VARCHAR NOT NULL,  -- Why they have no PSI, or meet no event of another tool or genome build
    events INTEGER NOT NULL  -- Events, counted as their source lists them
);

-- One row per splicing event of the annotation.
CREATE TABLE splicing_events (
    feature VARCHAR NOT NULL,  -- The event's id, as SUPPA writes it
    gene_id VARCHAR,  -- Gene id in the annotation
    gene VARCHAR,  -- Gene name, or else its id
    biotype VARCHAR,  -- The gene's biotype
    event_type VARCHAR NOT NULL,  -- SE, MX, A5, A3, AF, AL or RI
    chromosome VARCHAR,  -- Sequence name in the annotation
    strand VARCHAR,  -- + or -
    inclusion_transcripts VARCHAR,  -- Transcripts in PSI's numerator, joined by commas
    total_transcripts VARCHAR  -- Transcripts in PSI's denominator, joined by commas
);

-- One row per splicing event and sample. A view: filter on cohort and feature to keep it quick.
CREATE TABLE psi (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    feature VARCHAR NOT NULL,  -- Splicing event
    sample VARCHAR NOT NULL,  -- Sample id
    value FLOAT,  -- Per cent spliced in, from 0 to 1; NULL where missing
    PRIMARY KEY (cohort, feature, sample)
);

-- One row per gene and sample. A view: filter on cohort and feature to keep it quick.
CREATE TABLE expression (
    cohort VARCHAR NOT NULL,  -- Name of the cohort in the study file
    feature VARCHAR NOT NULL,  -- Gene
    sample VARCHAR NOT NULL,  -- Sample id
    value FLOAT,  -- Expression on a log scale; NULL where missing
    PRIMARY KEY (cohort, feature, sample)
);
