"""Everything that `splicesig show` says of a gene or event."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from splicesig.errors import InputError
from splicesig.explore.effects import Analysis, Effect
from splicesig.explore.groups import Curves, Spread, spreads, stage_column, survival_curves
from splicesig.explore.lookup import Feature
from splicesig.explore.patients import Patients, Values, read_patients
from splicesig.explore.results import Results
from splicesig.explore.screen import Place, places, used_to_choose
from splicesig.stats.statistic import NotEstimable

MOST_DRAWN = 3
MOST_CURVES = 9
"""Fewer features of an assay are drawn where their cohorts would need more survival panels than this."""


@dataclass(frozen=True, eq=False)
class Finding:
    """One feature in all cohorts. Only one that is drawn has curves, spreads and a held-out estimate."""

    feature: Feature
    sd: float
    """Among tumours, within cohorts."""
    effects: list[Effect]
    places: list[Place]
    absent: list[str]
    """The cohorts that do not measure it."""
    is_drawn: bool = False
    inverted: dict[str, str] = field(default_factory=dict)
    """By cohort, the source's name for an event whose PSI there is 1 minus that here."""
    curves: dict[str, Curves | str] = field(default_factory=dict)
    """By cohort; or why it has none."""
    spreads: dict[str, list[Spread]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Look:
    name: str
    findings: list[Finding]
    """Expression first. Within an assay, in the order in which they are chosen for drawing."""
    held_out: list[str]
    """The held-out patients whom it looks at, in words."""
    training_only: bool
    covariates: list[str]
    has_stage: bool
    computed: str
    """The day of the results' latest part."""


def look_at(results: Results, name: str, features: Sequence[Feature], training_only: bool = False) -> Look:
    """`name` and `features` are from `lookup.find`."""
    patients = read_patients(results, training_only)
    values = {feature: own for feature, own in patients.values(results, features).items() if own}
    if not values:
        raise InputError(f"No discovery cohort measures {name}. Leave out --training-only to see the others.")
    placed, findings = places(results, features), []
    for assay in ("expression", "psi"):
        own = {feature: found for feature, found in values.items() if feature.assay == assay}
        cohorts = dict.fromkeys(cohort for found in own.values() for cohort in found)
        tumours = {cohort: _tumours(patients.samples[cohort], assay) for cohort in cohorts}
        variation = {feature: _variation(found, tumours) for feature, found in own.items()}
        drawn = min(MOST_DRAWN, MOST_CURVES // max(len(cohorts), 1) or 1)
        for at, feature in enumerate(sorted(variation, key=variation.__getitem__, reverse=True)):
            sd = variation[feature][1]
            findings.append(_finding(results, patients, feature, values[feature], sd, placed[feature], at < drawn))
    seen = {cohort: rows for cohort, rows in patients.samples.items() if any(cohort in own for own in values.values())}
    held_out = [
        words.format(cohort)
        for subset, words in (("external", "{}"), ("test", "the test split of {}"))
        for cohort, rows in seen.items()
        if (rows["_subset"] == subset).any()
    ]
    has_stage = any(map(stage_column, patients.samples.values()))
    computed = results.rows("SELECT strftime(max(computed_at), '%Y-%m-%d') FROM materializations").iat[0, 0]
    return Look(name, findings, held_out, training_only, patients.covariates, has_stage, computed)


def _tumours(rows: pd.DataFrame, assay: str) -> pd.Index:
    return rows.index[rows["included"] & (rows["tissue"] == "tumour") & rows[f"{assay}_sample"].notna()]


def _variation(values: Values, tumours: dict[str, pd.Index]) -> tuple[bool, float]:
    """Whether at least half of the tumours have a value, and their SD within cohorts. It is given no outcome."""
    known = [part for cohort, own in values.items() if len(part := own.to_numpy()[own.index.isin(tumours[cohort])])]
    measured, squares = sum(map(len, known)), sum(part.var() * len(part) for part in known)
    return 2 * measured >= sum(map(len, tumours.values())), (squares / max(measured - len(known), 1)) ** 0.5


def _finding(
    results: Results, patients: Patients, feature: Feature, values: Values, sd: float, own: list[Place], is_drawn: bool
) -> Finding:
    effects, curves = [], dict[str, Curves | str]()
    used = used_to_choose(results, own) if is_drawn else set()
    for label in (None, *patients.labels):
        analysis = Analysis.of(patients, values, label, results.cohorts["endpoint"])
        everyone = analysis.counted()
        effects += analysis.effects(everyone, analysis.held_out(used) if is_drawn else ())
        for scored, _ in everyone if is_drawn and not label else ():
            try:
                curves[scored.cohort] = survival_curves(scored, analysis.endpoints[scored.cohort])
            except NotEstimable as reason:
                curves[scored.cohort] = str(reason)
    absent = [cohort for cohort in patients.samples if cohort not in values]
    if not is_drawn:
        return Finding(feature, sd, effects, own, absent)
    by_cohort = {name: spreads(patients.samples[name], values[name], patients.labels) for name in values}
    renamed = results.renamed("inverted AND feature IN ?", list(feature.spellings.values()))
    inverted = {row.cohort: row.given for row in renamed.itertuples() if row.cohort in values}
    return Finding(feature, sd, effects, own, absent, True, inverted, curves, by_cohort)
