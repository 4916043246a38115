"""The sentences of the Methods on who was studied, how they were measured, and who was held out."""

from collections.abc import Iterator

from splicesig.cohort.split import BALANCED
from splicesig.identity.duplicates import ALSO_IN_TRAINING
from splicesig.identity.training_patients import TRAINED_IT
from splicesig.io.expression.scale import IN_WORDS
from splicesig.io.psi.registry import sources
from splicesig.phrases import counted, listed
from splicesig.report.content import Content
from splicesig.report.populations import grouped_by_description

_READS = {"unique": "uniquely mapped reads", "all": "uniquely and multiply mapped reads", "given": "the supplied reads"}


def of_patients(content: Content) -> Iterator[str]:
    cohorts = content.rows("cohorts")
    for role, names in grouped_by_description(zip(cohorts["cohort"], cohorts["role"], strict=True)).items():
        yield f"The {role} cohort{'s were' if len(names) > 1 else ' was'} {listed(names)}."
    endpoints = grouped_by_description(zip(cohorts["cohort"], cohorts["endpoint"], strict=True))
    for endpoint, names in endpoints.items():
        if endpoint:
            place = f" in {listed(names)}" if len(endpoints) > 1 else ""
            yield f"The endpoint was {endpoint}{place}."
    for name in cohorts["cohort"]:
        if keep := content.settings("samples", name)["cohort"]["keep"]:
            criteria = listed(f"{column} {listed(map(str, values), 'or')}" for column, values in keep.items())
            yield f"The cohort {name} was restricted to {criteria}."
    for describe in (_psi, _expression):
        for how, names in grouped_by_description((name, describe(content, name)) for name in cohorts["cohort"]).items():
            if how:
                yield f"In {listed(names)}, {how}."
    for name in cohorts["cohort"]:
        yield from _names(content, name)
    used = [content.settings("samples", name) for name in cohorts["cohort"]]
    if any(each["survival"] for each in used):
        yield "Survival analysis took one sample of each patient with a known outcome."
    yield from _splits(content)
    yield from _overlap(content)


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
        return f"{psi} was taken from the supplied file" if used else ""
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
    return f"supplied as {IN_WORDS[record['scale']]}{probes}"


def _splits(content: Content) -> Iterator[str]:
    splits = content.rows("splits").merge(content.rows("samples")[["cohort", "sample", "patient"]])
    for cohort, rows in splits.groupby("cohort", sort=False):
        if not (held := rows.loc[rows["subset"] == "test", "patient"].nunique()):
            continue
        share = f"{held:,} of the {rows['patient'].nunique():,} patients of {cohort}"
        if column := content.settings("splits", cohort)["column"]:
            yield f"The clinical column {column} set aside {share} for testing."
            continue
        compared = content.rows("split_balance", cohort=cohort)
        # An age that is no number is compared as a factor, and not stratified by.
        known = set(compared.loc[(compared["variable"] != "age") | (compared["method"] == "t"), "variable"])
        known &= set(content.settings("splits", cohort)["covariates"])
        keys = ["outcome", *(name for name in BALANCED if name in known)]
        yield f"Before anything was learned, {share} were set aside for testing, stratified by {listed(keys)}."


def _overlap(content: Content) -> Iterator[str]:
    splits, excluded = content.rows("splits"), content.rows("exclusions")
    searched = splits[splits["cohort"].isin(content.rows("materializations", asset="duplicates")["cohort"])]
    if (splits["subset"] == "train").any() and (searched["subset"] != "train").any():
        count = (excluded["cause"] == ALSO_IN_TRAINING).sum()
        yield (
            "Test and validation patients were sought in training by their ids, records and molecular "
            f"profiles, which excluded {counted(count, 'sample') if count else 'none'}."
        )
    for name in content.signatures:
        records = {cohort: content.record("training_overlap", cohort, name) for cohort in content.study.cohorts}
        if sought := [cohort for cohort, record in records.items() if record.get("by_accession")]:
            found = [cohort for cohort in sought if records[cohort]["trained_it"]]
            yield (
                f"The cohorts on which the authors trained {name} were sought by name and accession only, and "
                + (f"found in {listed(found)}, where results are apparent." if found else "not found.")
            )
            records = {cohort: record for cohort, record in records.items() if cohort not in sought}
        if checked := [cohort for cohort, r in records.items() if r.get("checked") and not r["trained_it"]]:
            count = excluded.loc[excluded["signature"] == name, "reason"].str.startswith(TRAINED_IT).sum()
            yield (
                f"The patients who trained {name} were sought in {listed(checked)}, which excluded "
                f"{counted(count, 'sample') if count else 'none'}."
            )
        if unchecked := [cohort for cohort, record in records.items() if record and not record["checked"]]:
            yield f"Whether patients of {listed(unchecked)} trained {name} could not be checked."
