-- One row per event of a PSI signature, in a study with an annotation: what it does to the coding sequence.
CREATE TABLE event_effects (
    signature VARCHAR NOT NULL,  -- Name of the signature in the study file
    feature VARCHAR NOT NULL,  -- Splicing event
    effect VARCHAR NOT NULL,  -- in frame; in frame, or a stop; frame shift; changes the start; changes the stop; outside the coding sequence; or unknown
    detail VARCHAR NOT NULL,  -- How, or why it cannot be told
    nucleotides INTEGER,  -- Length of the form that PSI counts, minus that of the other form
    transcript VARCHAR,  -- The coding transcript that the event was applied to
    elsewhere VARCHAR,  -- Its other effects in the gene's other complete coding transcripts, joined by semicolons
    PRIMARY KEY (signature, feature)
);
