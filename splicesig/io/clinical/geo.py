"""Reading GEO's description of samples, with each characteristic in a column named by its key."""

import re

import pandas as pd

from splicesig.io.formats.header import fold
from splicesig.io.formats.tables.sheets import Sheet

VALUES_BEGIN = "!series_matrix_table_begin"

_CHARACTERISTICS = re.compile(r"characteristics_ch(\d)([._]\d+)?")
_EXPERIMENT = re.compile(r"\b[SED]RX\d+")
_BRACKETED = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_REFERENCE = re.compile("reference|pool|universal|normal|control", re.IGNORECASE)

Traits = tuple[tuple[str, str], ...]


def series_samples(sheet: Sheet) -> pd.DataFrame | None:
    """Return the `!Sample_` lines of a series matrix with one row for each sample, or None for any other file."""
    fields = [cells for _, cells in sheet.rows if cells[0].startswith("!Sample_")]
    accessions = next((cells[1:] for cells in fields if cells[0] == "!Sample_geo_accession"), None)
    if accessions is None:
        return None
    columns: dict[str, list[str]] = {}
    for at, (label, *values) in enumerate(fields):
        name = label.removeprefix("!Sample_")
        columns[f"{name}.{at}" if name in columns else name] = (values + [""] * len(accessions))[: len(accessions)]
    return pd.DataFrame(columns, index=range(1, len(accessions) + 1), dtype=object)


def with_experiments(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with `experiment_acc`, each sample's accession in SRA, by which recount3 names it.

    A sample that was sequenced in several experiments gets the first, so that it is counted once.
    """
    relations = table.loc[:, table.columns.str.startswith("relation")].to_numpy()
    experiments = [min(_EXPERIMENT.findall(" ".join(cells)), default="") for cells in relations]
    if not any(experiments) or "experiment_acc" in table:
        return table
    return table.assign(experiment_acc=experiments)


def _pairs(cell: str) -> list[tuple[str, str]]:
    """Parse a cell's `key: value`, or several of them between semicolons or commas. A key may spell out its coding."""
    masked = _BRACKETED.sub(lambda found: "_" * len(found[0]), cell)
    states_coding = re.search(r"\b0 ?:.*\b1 ?:|\b1 ?:.*\b[02] ?:", masked)
    for separator in () if states_coding else ";,":
        pieces = [found.span() for found in re.finditer(f"[^{separator}]+", masked) if found[0].strip()]
        if len(pieces) > 1 and all(":" in masked[start:end] for start, end in pieces):
            break
    else:
        pieces = [(0, len(cell))]
    find = masked.rfind if states_coding else masked.find
    colons = [find(": " if ": " in masked[start:end] else ":", start, end) for start, end in pieces]
    return [
        (cell[start:colon].strip(), cell[colon + 1 : end].strip())
        for (start, end), colon in zip(pieces, colons, strict=True)
        if colon >= 0
    ]


def _without_reference(samples: list[list[Traits]]) -> list[list[Traits]]:
    """Drop the channel of the common reference.

    Two-colour arrays describe the common reference in one channel of each sample, which dye swaps vary.
    """
    if any(len(channels) != 2 for channels in samples) or not samples:
        return samples
    common = sorted(set.intersection(*map(set, samples)))
    if len(common) == 2:
        common = [traits for traits in common if _REFERENCE.search(str(traits))]
    if len(common) != 1:
        return samples
    return [[traits for traits in channels if traits != common[0]] or common for channels in samples]


def with_characteristics(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with a column for each characteristic.

    They go by key and never by position: where a sample lacks one, GEO moves the others up.
    """
    channel_of = [found[1] if (found := _CHARACTERISTICS.fullmatch(name)) else None for name in table.columns]
    channels = [
        table.loc[:, [each == channel for each in channel_of]].to_numpy()
        for channel in sorted(set(filter(None, channel_of)))
    ]
    described = [
        [tuple(pair for cell in cells[at] for pair in _pairs(cell)) for cells in channels] for at in range(len(table))
    ]
    spellings: dict[str, str] = {}
    samples = []
    for own in _without_reference(described):
        values: dict[str, str] = {}
        for channel, traits in enumerate(own, 1):
            for key, value in traits:
                name = spellings.setdefault(fold(key), key)
                values[name] = value if values.get(name, value) == value else f"{values[name]}; {value}"
                if len(own) > 1:
                    values[f"{name}, channel {channel}"] = value
        samples.append(values)
    keyed = pd.DataFrame(samples, index=table.index, dtype=object)
    # GEOquery adds the same columns as `key:ch1`.
    others = [fold(name).removesuffix(":ch1") not in spellings for name in table.columns]
    return pd.concat([table.loc[:, others], keyed.where(keyed.notna(), "")], axis=1)
