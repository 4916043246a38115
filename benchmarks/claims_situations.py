"""Awkward held-out data in which the truth is known, for `benchmarks.false_claims`.

In each, one thing drives the outcome, and a score that only mirrors it knows nothing more.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

from splicesig.discovery.pipeline import discover
from splicesig.discovery.recipe import load_recipe
from splicesig.discovery.training import TrainingSet
from splicesig.identity.duplicates import find_duplicates
from splicesig.identity.records import PatientRecords
from splicesig.identity.training_patients import describe_training, digested, read_training, telling_features
from splicesig.matrix import Matrix
from splicesig.outcome import Labels, Outcome, Survival
from splicesig.signature.file import identity
from splicesig.signature.scoring import predict
from splicesig.validation.scored import ScoredSet

Rng = np.random.Generator
PATIENTS = 240
STAGES = np.array(["I", "II", "III", "IV"], object)
NO_PAIRS = pd.DataFrame(columns=["cohort", "sample", "other_cohort", "other_sample"])
FEATURES = pd.Index([f"F{number:03}" for number in range(200)], dtype=object)


@dataclass(frozen=True, eq=False)
class Study:
    """External cohorts, whose `score` is what drives their outcome, in SDs."""

    cohorts: Sequence[ScoredSet]
    covariates: Sequence[str] = ("age", "stage")
    mirror_predicts: bool = False
    """Whether a mirror of the driver is truly prognostic, so that only noise can be falsely validated."""
    unnamed: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    pairs: pd.DataFrame = field(default_factory=NO_PAIRS.copy)
    tries: int = 1
    """The score is the best of this many, which were ranked before it was made primary."""
    noise: Callable[[Rng, int], np.ndarray] = Rng.standard_normal
    expression_error: float = 0.1
    splicing_beside: Sequence[str] | None = None
    """The covariates of the test of splicing, where they are not the study's."""


def standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1)


def follow_up(rng: Rng, log_hazard: np.ndarray, events: int | None = None) -> Survival:
    """Staggered entry, and a study that closes at its last planned event: by default, once half have had one."""
    entry, to_event = rng.uniform(0, 1, len(log_hazard)), rng.exponential(5 / np.exp(log_hazard))
    closing = max(np.sort(entry + to_event)[(events or len(entry) // 2) - 1], 1) + 1e-9
    return Survival(np.minimum(to_event, closing - entry), entry + to_event <= closing)


def cohort(rng: Rng, driver: np.ndarray, outcome: Outcome, name: str = "a", **columns: np.ndarray) -> ScoredSet:
    """With an age and a stage that mean nothing, unless they are given."""
    count = len(driver)
    clinical = {"age": rng.normal(62, 11, count), "stage": rng.choice(STAGES, count)} | columns
    samples = pd.Index([f"{name}{number:04}" for number in range(count)], dtype=object)
    return ScoredSet(outcome, pd.DataFrame(clinical, samples), subset="external", score=standard(driver), cohort=name)


def driven(
    rng: Rng, driver: np.ndarray, name: str = "a", events: int | None = None, **columns: np.ndarray
) -> ScoredSet:
    return cohort(rng, driver, follow_up(rng, 0.8 * standard(driver), events), name, **columns)


def subtype_without_deaths(rng: Rng) -> Study:
    subtype = rng.integers(0, 3, PATIENTS)
    outcome = follow_up(rng, np.array([-30, 0, 1.2])[subtype], PATIENTS // 3)
    patients = cohort(rng, subtype, outcome, subtype=np.array(["pilocytic", "diffuse", "midline"], object)[subtype])
    return Study([patients], ["age", "subtype"], mirror_predicts=True)


def stratified(rng: Rng, name: str, unknown: float = 0.0) -> Study:
    level = rng.integers(0, 4, PATIENTS)
    levels = np.where(rng.random(PATIENTS) < unknown, None, level.astype(str).astype(object))
    return Study([driven(rng, level).within(name, levels).in_known_strata()])


def stage_known_for(rng: Rng, share: float, other_cohort: bool = False) -> Study:
    def patients(name: str, known: float) -> ScoredSet:
        stage = rng.integers(0, 4, PATIENTS)
        return driven(rng, stage, name, stage=np.where(rng.random(PATIENTS) < known, STAGES[stage], None))

    return Study([patients("a", share), *([patients("b", 1.0)] if other_cohort else [])], mirror_predicts=True)


def stage_missing_in_the_worst(rng: Rng) -> Study:
    stage = rng.integers(0, 4, PATIENTS)
    known = np.where(rng.random(PATIENTS) < 0.2 * (stage + 1), None, STAGES[stage])
    return Study([driven(rng, stage, stage=known)], mirror_predicts=True)


def shaped_age(rng: Rng, shape: Callable[[np.ndarray], np.ndarray], patients: int = PATIENTS) -> Study:
    age = rng.uniform(30, 90, patients)
    return Study([driven(rng, shape(age), age=age)], mirror_predicts=True)


def skewed_marker(rng: Rng) -> Study:
    logged = rng.standard_normal(PATIENTS)
    return Study([driven(rng, logged, ldh=np.exp(logged))], ["age", "ldh"], mirror_predicts=True)


def grade_as_a_number(rng: Rng) -> Study:
    grade = rng.integers(1, 5, PATIENTS)
    return Study([driven(rng, grade == 4, grade=grade.astype(float))], ["age", "grade"], mirror_predicts=True)


def many_small_sites(rng: Rng) -> Study:
    site = rng.integers(0, 12, 150)
    patients = driven(rng, rng.standard_normal(12)[site], events=50, site=site.astype(str).astype(object))
    return Study([patients], ["age", "site"], mirror_predicts=True)


def unnamed_column(rng: Rng, is_quantity: bool = False) -> Study:
    values = rng.standard_normal(PATIENTS) if is_quantity else rng.integers(0, 6, PATIENTS)
    patients = driven(rng, values)
    columns = {"cancer_type": values, "site": rng.integers(0, 5, PATIENTS), "status": patients.outcome.classes}
    return Study([patients], unnamed={"a": pd.DataFrame(columns, patients.samples)})


def the_worst_get_no_score(rng: Rng) -> Study:
    everyone = replace(driven(rng, rng.standard_normal(PATIENTS)), score=np.zeros(PATIENTS))
    is_unscored = everyone.survival.time < np.quantile(everyone.survival.time, 0.2)
    return Study([replace(everyone.take(~is_unscored), omitted={"unscored": everyone.outcome.take(is_unscored)})])


def competing(rng: Rng, on_relapse: float) -> Study:
    """The driver hastens death from other causes, and so raises the cause-specific hazard of relapse."""
    driver = rng.standard_normal(PATIENTS)
    relapses = rng.random(PATIENTS) < expit(on_relapse * driver)
    to_end = rng.exponential(np.where(relapses, 3, 1.5 * np.exp(-1.5 * driver)))
    ended = to_end < (to_censoring := rng.uniform(2, 10, PATIENTS))
    return Study([cohort(rng, driver, Survival(np.minimum(to_end, to_censoring), ended & relapses, ended & ~relapses))])


def opposite_cohorts(rng: Rng, agreeing: int) -> Study:
    cohorts = [driven(rng, rng.standard_normal(PATIENTS), f"c{at}") for at in range(agreeing + 1)]
    return Study([replace(cohorts[0], score=-cohorts[0].score), *cohorts[1:]])


def effect_turns(rng: Rng) -> Study:
    driver = rng.standard_normal(PATIENTS)
    early, late = rng.exponential(3 * np.exp(-0.8 * driver)), 1 + rng.exponential(3 * np.exp(0.8 * driver))
    to_event, to_censoring = np.where(early < 1, early, late), rng.uniform(2, 8, PATIENTS)
    return Study([cohort(rng, driver, Survival(np.minimum(to_event, to_censoring), to_event < to_censoring))])


def stage_effect_fades(rng: Rng) -> Study:
    stage = rng.integers(0, 4, PATIENTS)
    early = rng.exponential(4 * np.exp(-1.2 * standard(stage)))
    to_event = np.where(early < 1, early, 1 + rng.exponential(4, PATIENTS))
    outcome = Survival(np.minimum(to_event, 4), to_event < 4)
    return Study([cohort(rng, stage, outcome, stage=STAGES[stage])], mirror_predicts=True)


def noise(rng: Rng, events: int = PATIENTS // 2, cohorts: int = 1, **fields: object) -> Study:
    drivers = np.zeros((cohorts, 3 * events if events < 100 else 2 * events))
    return Study([driven(rng, own, f"c{at}", events) for at, own in enumerate(drivers)], **fields)


def tied_times(rng: Rng) -> Study:
    stage = rng.integers(0, 4, PATIENTS)
    patients = driven(rng, stage, stage=STAGES[stage])
    in_years = Survival(np.ceil(patients.survival.time), patients.survival.event)
    return Study([replace(patients, outcome=in_years)], mirror_predicts=True)


def censoring_follows_the_score(rng: Rng) -> Study:
    driver = rng.standard_normal(PATIENTS)
    to_event, to_censoring = rng.exponential(4, PATIENTS), rng.exponential(4 * np.exp(-driver))
    return Study([cohort(rng, driver, Survival(np.minimum(to_event, to_censoring), to_event < to_censoring))])


def one_cohort_twice(rng: Rng) -> Study:
    """The driver is no driver, but is what both copies of a patient share."""
    first = cohort(rng, rng.standard_normal(PATIENTS), follow_up(rng, np.zeros(PATIENTS)))
    pairs = pd.DataFrame({"cohort": "b", "sample": first.samples, "other_cohort": "a", "other_sample": first.samples})
    return Study([first, replace(first, cohort="b")], pairs=pairs)


def response_by_trial(rng: Rng) -> Study:
    trial = rng.integers(0, 3, PATIENTS)
    responds = Labels(rng.random(PATIENTS) < expit(trial - 1.5))
    return Study([cohort(rng, trial, responds).within("trial", trial.astype(str).astype(object))], [])


def protective_list(rng: Rng) -> Study:
    patients = driven(rng, rng.standard_normal(PATIENTS))
    return Study([replace(patients, score=-patients.score)])


def expression_error(rng: Rng) -> Study:
    driver = rng.standard_normal(PATIENTS)
    patients = driven(rng, driver, marker=driver)
    return Study([patients], ["stage", "marker"], mirror_predicts=True, expression_error=0.3, splicing_beside=["stage"])


def overlap(rng: Rng, share: float) -> Study:
    """The default recipe learns 120 patients' noise. A later cohort has some, renamed and with PSI to one decimal."""
    values, outcome = rng.beta(2, 2, (len(FEATURES), 240)), follow_up(rng, np.zeros(240))
    ages = rng.normal(62, 11, 240)
    first, later = np.arange(120), np.arange(120) + 120 - round(120 * share)

    def records(name: str, at: np.ndarray, decimals: int) -> PatientRecords:
        names = pd.Index([f"{name}{number:03}" for number in range(len(at))], dtype=object)
        rows = {"sample": names, "patient": names, "tissue": "tumour", "time_years": outcome.time[at], "age": ages[at]}
        return PatientRecords.of(
            name, pd.DataFrame(rows), {"psi": Matrix(values[:, at].round(decimals), FEATURES, names)}
        )

    trained, ours = records("a", first, 6), records("b", later, 1)
    matrix = trained.matrices["psi"]
    who = {"cohort": np.full(120, "a", object), "patient": matrix.samples.to_numpy()}
    training = TrainingSet(outcome.take(first), pd.DataFrame(index=first), matrix=matrix, assay="psi", **who)
    signature = discover(training, load_recipe("default", "psi"), 0)
    trained = replace(trained, matrices={"psi": matrix.select(telling_features(signature, matrix))})
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "s.private").write_bytes(describe_training(signature, [trained]))
        (theirs,) = read_training(path, signature)
    pairs = find_duplicates(digested(ours, identity(signature)), theirs)
    everyone = cohort(rng, predict(signature, ours.matrices["psi"]), outcome.take(later), age=ages[later])
    return Study([everyone.take(~ours.names.isin(pairs.loc[pairs["certain"], "sample"]))])


SITUATIONS: dict[str, Callable[[Rng], Study]] = {
    "Noise": noise,
    "A subtype without deaths": subtype_without_deaths,
    "Histology as `strata`": partial(stratified, name="histology"),
    "The same, unknown for 40%": partial(stratified, name="histology", unknown=0.4),
    "Batch": partial(stratified, name="batch"),
    "Stage known for 45%": partial(stage_known_for, share=0.45),
    "Stage known for 10%": partial(stage_known_for, share=0.1),
    "Stage known in one of two cohorts": partial(stage_known_for, share=0.0, other_cohort=True),
    "Stage missing most where it is high": stage_missing_in_the_worst,
    "Age has a U-shaped effect": partial(shaped_age, shape=lambda age: (age - 60) ** 2),
    "The same, 40 events": partial(shaped_age, shape=lambda age: (age - 60) ** 2, patients=80),
    "Age matters only after 70": partial(shaped_age, shape=lambda age: np.maximum(age - 70, 0)),
    "A skewed covariate acts by its logarithm": skewed_marker,
    "Grade is a number, and only 4 is worse": grade_as_a_number,
    "12 sites and 50 events": many_small_sites,
    "The effect of stage fades": stage_effect_fades,
    "Follow-up in whole years": tied_times,
    "Cancer type is in the table, unnamed": unnamed_column,
    "A quantity is in the table, unnamed": partial(unnamed_column, is_quantity=True),
    "The worst get no score": the_worst_get_no_score,
    "Competing deaths, equal incidence": partial(competing, on_relapse=0.0),
    "Competing deaths, lower incidence": partial(competing, on_relapse=-0.5),
    "Two cohorts point opposite ways": partial(opposite_cohorts, agreeing=1),
    "One of five points the other way": partial(opposite_cohorts, agreeing=4),
    "The effect turns": effect_turns,
    "Censoring follows the score": censoring_follows_the_score,
    "The best of 150 lists is promoted": partial(noise, tries=150),
    "A protective list, not declared": protective_list,
    "A label that differs by trial": response_by_trial,
    "Expression has 30% error": expression_error,
    "10 events": partial(noise, events=10),
    "20 events, a skewed score": partial(noise, events=20, noise=lambda rng, count: rng.lognormal(size=count)),
    "3 cohorts of 10 events": partial(noise, events=10, cohorts=3),
    "6 cohorts of 6 events": partial(noise, events=6, cohorts=6),
    "One cohort is given twice": one_cohort_twice,
    "10% trained the signature": partial(overlap, share=0.1),
    "50% trained the signature": partial(overlap, share=0.5),
}
