"""The sentences of the Methods on who was studied, how they were measured, and who was held out."""

from collections.abc import Iterator

from splicesig.cohort.split import BALANCED
from splicesig.identity.duplicates import ALSO_IN_TRAINING
from splicesig.identity.training_patients import TRAINED_IT
from splicesig.io.expression.scale import COVERAGE_IN_WORDS, IN_WORDS
from splicesig.io.psi.registry import sources
from splicesig.io.recount3.metadata import RUNS
from splicesig.phrases import counted, listed
from splicesig.report.content import LOCAL, CohortOutline, Content
from splicesig.report.patient_sets import FEW
from splicesig.report.populations import grouped_by_description
from splicesig.report.sections.availability import in_words
from splicesig.report.sections.provenance import file_names
from splicesig.report.wording import sentence_case

_READS = {"unique": "uniquely mapped reads", "all": "uniquely and multiply mapped reads", "given": "the supplied reads"}


def of_patients(content: Content) -> Iterator[str]:
    cohorts = content.rows("cohorts")
    roles = grouped_by_description(zip(cohorts["cohort"], cohorts["role"], strict=True))
    clauses = [f"the {role} cohort{'s were' if names[1:] else ' was'} {listed(names)}" for role, names in roles.items()]
    if clauses:
        yield f"{sentence_case(', and '.join(clauses))}."
    yield from _sources(content, list(cohorts["cohort"]))
    timed = cohorts.dropna(subset="endpoint")
    endpoints = grouped_by_description(zip(timed["cohort"], timed["endpoint"], strict=True))
    if len(endpoints) == 1:
        yield f"The endpoint was {next(iter(endpoints))}."
    elif endpoints:
        each = "; ".join(f"{endpoint} in {listed(names)}" for endpoint, names in endpoints.items())
        yield f"The endpoint differed between cohorts: {each}."
    for name in cohorts["cohort"]:
        if keep := content.settings("samples", name)["cohort"]["keep"]:
            criteria = listed(f"{column} was {listed(map(str, values), 'or')}" for column, values in keep.items())
            yield f"From {name}, we included only samples whose {criteria}."
    for describe in (_psi, _expression):
        for how, names in grouped_by_description((name, describe(content, name)) for name in cohorts["cohort"]).items():
            if how:
                yield f"In {'every cohort' if len(names) == len(cohorts) > 2 else listed(names)}, {how}."
    if summed := [name for name in cohorts["cohort"] if _has_summed_runs(content, name)]:
        yield f"In {listed(summed)}, the counts of sequencing runs of the same sample were summed."
    for name in cohorts["cohort"]:
        yield from _names(content, name)
    used = [content.settings("samples", name) for name in cohorts["cohort"]]
    if any(each["survival"] for each in used):
        yield "Survival analyses included one sample from each patient with a known outcome."
    yield from _splits(content)
    yield from _overlap(content)


def _has_summed_runs(content: Content, cohort: str) -> bool:
    return not content.rows("readings", cohort=cohort, about=RUNS).empty


def _sources(content: Content, cohorts: list[str]) -> Iterator[str]:
    """Yield each cohort's source, as stated or by its accessions, or, of a few cohorts, the files that were read."""
    outlines = {name: content.study.cohorts[name] for name in cohorts}
    stated = grouped_by_description((name, cohort.source) for name, cohort in outlines.items())
    unstated = stated.pop(None, [])
    for source, names in stated.items():
        yield f"The data of {listed(names)} came from {str(source).rstrip('.')}."
    public = [name for name in unstated if set(outlines[name].origins) - {LOCAL}]
    for name in public:
        yield _origins(name, outlines[name])
    if content.study.annotation:
        yield f"The gene annotation came from {in_words(content.study.annotation)}."
    files = {name: file_names(content, name) for name in unstated if name not in public}
    if 0 < len(files) <= FEW and all(files.values()):
        each = "; ".join(f"{listed(own)} for {name}" for name, own in files.items())
        yield f"The data were read from the following files: {each}."
    elif files:
        yield "The supplement lists the input files with their checksums."


def _origins(name: str, cohort: CohortOutline) -> str:
    kinds = {LOCAL if origin == LOCAL else in_words(origin): listed(own) for origin, own in cohort.origins.items()}
    (source, first), *others = kinds.items()
    rest = "".join(f"; the {data} came from {other}" for other, data in others)
    return f"The {first} of {name} came from {source}{rest}."


def _psi(content: Content, cohort: str) -> str:
    used, record = content.settings("psi", cohort), content.record("psi", cohort)
    psi, under = "per cent spliced in (PSI)", f"left missing under {record.get('min_reads')} reads"
    if rmats := used.get("rmats"):
        return f"{psi} came from rMATS (Shen et al. 2014), and was left missing under {rmats['min_reads']} reads"
    if record.get("source") == "rmats" and record["min_reads"] is not None:
        return f"{psi} came from rMATS (Shen et al. 2014), and was {under}"
    if reads := record.get("reads"):
        return (
            f"{psi} was computed from {_READS[reads]} across the splice junctions of the annotation's events, "
            f"averaged over each form's junctions (for mutually exclusive exons, the lesser of the two), and {under}"
        )
    if (known := sources().get(record.get("source") or "")) and (tool := known.title):
        if record["min_reads"] is None:
            return f"{psi} came from {tool}"
        return f"{psi} came from {tool}, and was {under}"
    if not used or used["matrix"]:
        return f"splicing was measured as {psi}, with the values as supplied" if used else ""
    source = "the supplied transcript abundances"
    if "reads" in (quantified := content.settings("transcripts", cohort)) and "kallisto" in quantified:
        source = f"transcript abundances by {quantified['kallisto'].replace(', version', '')} (Bray et al. 2016)"
    return (
        f"{psi} was computed from {source} for the annotation's local splicing events, as SUPPA defines them "
        f"(Alamancos et al. 2015), and left missing where an event's transcripts had under {used['min_tpm']:g} TPM"
    )


def _names(content: Content, cohort: str) -> Iterator[str]:
    """Yield sentences on how a cohort's events came by their names, and which did not."""
    naming = content.settings("psi", cohort).get("naming", {})
    if (names := content.rows("event_names", cohort=cohort)).empty:
        if naming.get("chain"):
            yield f"The junctions of {cohort} were moved to the annotation's genome build by a chain file."
        return
    reasons = content.rows("unmatched_events", cohort=cohort).groupby("reason")["events"].sum()
    total = names["given"].nunique()
    how = " in SpliceSeq's gene structure" if naming["gene_structure"] else ""
    if naming["chain"]:
        how += ", moved to another genome build by a chain file"
    yield f"Of the {total:,} events of {cohort}, {total - reasons.sum():,} were named by their coordinates{how}."
    for reason, count in reasons.sort_values(ascending=False, kind="stable").items():
        yield f"In {cohort}, {counted(count, 'event')} stayed unmatched: {reason}."


def _expression(content: Content, cohort: str) -> str:
    units = expression_units(content, cohort)
    return f"gene expression was {units}" if units else ""


def expression_units(content: Content, cohort: str) -> str:
    """Return a phrase for how the values in the table `expression` came about; empty for a cohort without them."""
    if not (record := content.record("expression", cohort)):
        return ""
    if not (used := content.settings("expression", cohort)):
        return "log2(TPM + 1), with TPM summed over each gene's transcripts"
    probes = ", and then averaged over each gene's probes" if used["probes"] else ""
    if rma := record.get("rma"):
        fitted = "each cohort's own arrays"
        if rma["held_out"]:
            fitted = f"the {counted(rma['fitted'], 'array')} outside the test set and applied unchanged to that set"
        method = "the robust multi-array average (RMA; Irizarry et al. 2003)"
        return f"computed from CEL files by {method}, fitted on {fitted}{probes.replace('probes', 'probe sets')}"
    units = COVERAGE_IN_WORDS if record.get("is_coverage") else IN_WORDS[record["scale"]]
    return f"supplied as {units}{probes}"


def _splits(content: Content) -> Iterator[str]:
    splits = content.rows("splits").merge(content.rows("samples")[["cohort", "sample", "patient"]])
    for cohort, rows in splits.groupby("cohort", sort=False):
        if not (held := rows.loc[rows["subset"] == "test", "patient"].nunique()):
            continue
        share = f"{held:,} of the {rows['patient'].nunique():,} patients of {cohort}"
        if column := content.settings("splits", cohort)["column"]:
            yield f"The clinical variable {column} assigned {share} to a test split."
            continue
        compared = content.rows("split_balance", cohort=cohort)
        # An age that is no number is compared as a factor, and not stratified by.
        known = set(compared.loc[(compared["variable"] != "age") | (compared["method"] == "t"), "variable"])
        known &= set(content.settings("splits", cohort)["covariates"])
        keys = ["outcome", *(name for name in BALANCED if name in known)]
        yield (
            f"Before any model was fitted, {share} were set aside at random as a test split, "
            f"stratified by {listed(keys)}."
        )


def _excluded(samples: int) -> str:
    return f"excluded {counted(samples, 'sample')}" if samples else "found none to exclude"


def _overlap(content: Content) -> Iterator[str]:
    splits, excluded = content.rows("splits"), content.rows("exclusions")
    searched = splits[splits["cohort"].isin(content.rows("materializations", asset="duplicates")["cohort"])]
    if (splits["subset"] == "train").any() and (searched["subset"] != "train").any():
        count = (excluded["cause"] == ALSO_IN_TRAINING).sum()
        yield (
            "We checked for patients shared between the training and validation sets by comparing identifiers, "
            f"clinical records and molecular profiles, and {_excluded(count)}."
        )
    for name in content.signatures:
        records = {cohort: content.record("training_overlap", cohort, name) for cohort in content.study.cohorts}
        if sought := [cohort for cohort, record in records.items() if record.get("by_accession")]:
            found = [cohort for cohort in sought if records[cohort]["trained_it"]]
            yield (
                f"We looked for the cohorts on which its authors trained {name} by name and accession only, and found "
                + (f"{listed(found)}, where results are therefore apparent." if found else "none.")
            )
            records = {cohort: record for cohort, record in records.items() if cohort not in sought}
        if checked := [cohort for cohort, r in records.items() if r.get("checked") and not r["trained_it"]]:
            count = excluded.loc[excluded["signature"] == name, "reason"].str.startswith(TRAINED_IT).sum()
            yield f"We checked {listed(checked)} for the patients who trained {name}, and {_excluded(count)}."
        if unchecked := [cohort for cohort, record in records.items() if record and not record["checked"]]:
            yield f"Whether patients of {listed(unchecked)} trained {name} could not be checked."
