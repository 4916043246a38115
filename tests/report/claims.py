"""Each sentence of a verdict or of the methods, with the query that must bear it out.

A claim is a pattern, and SQL that gives true. The pattern's named groups fill the SQL, as does `{own}`, a condition on
the signature that is spoken of. `{GROUP_list}` is a list in the text, such as "a, b and c", as a sorted SQL list.
"""

import re

import duckdb

HELD_OUT = "NOT apparent"
LOCKED = "subset NOT IN ('left out', 'cross-validated')"
SHOWN = f"(subset <> 'train' OR NOT apparent) AND {LOCKED}"
PLACE = (
    "CASE subset WHEN 'test' THEN 'the test split of ' || cohort "
    "WHEN 'train' THEN 'the training patients of ' || cohort ELSE cohort END"
)
CI = r"(?P<value>[\d.]+) \(95% CI (?P<low>[\d.]+) to (?P<high>[\d.]+)\)"
SIZE = r"\((?P<patients>\d+) (?:patients|samples), (?P<events>\d+) (?:events|positive)\)"
WHERE = (
    r"(?:the external cohort \w+|(?:(?P<cohorts>\d+)|the) "
    r"(?:external cohorts|(?P<test>test) splits?|discovery cohorts, each (?P<left>scored) by a model developed "
    r"without it)) " + SIZE
)
WHOM = r"(?: in (?P<whom>.+))?"
CALLED = r"the (?:signature|classifier)s?(?: (?P<signatures>.+?))?"
FOR = r"(?:For (?P<signatures>.+?), )?"
"""Where no signature is named, the sentence is about the primary one."""
AT = r"(?P<years>[\d, and]+) years?"
NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
ROUNDS = "abs(value - {value}) < 0.0051 AND abs(low - {low}) < 0.0051 AND abs(high - {high}) < 0.0051"
POOLED = (
    "FROM meta_analysis WHERE {own} AND subset = if('{left}' <> '', 'left out', if('{test}' = '', 'external', 'test')) "
    "AND patients = {patients} "
    "AND events = {events} AND cohorts = greatest(1, 0{cohorts}) AND " + ROUNDS
)


def some(rows):
    return f"EXISTS ({rows})"


def same(group, expression, rows):
    """The list in the text names exactly these."""
    return f"(SELECT list_sort(list(DISTINCT {expression})) {rows}) = {{{group}_list}}"


JUDGED = "FROM validation_metrics WHERE metric IN ('patients', 'samples') AND value > 0 AND NOT apparent"
TRIED = (
    f"SELECT cohort, signature {JUDGED} UNION "
    "SELECT cohort, published FROM published_cohorts WHERE difference IS NOT NULL"
)
ADJUSTED = "FROM meta_analysis_cohorts WHERE {own} AND metric = 'adjusted_hazard_ratio' AND weight > 0"
UNSOUGHT = (
    "(signature IN (SELECT signature FROM signatures WHERE recipe IN ('imported', 'signed-mean')) "
    "AND signature NOT IN (SELECT signature FROM checks WHERE name = 'patients_did_not_train_it'))"
)


def scored_by(condition):
    rows = f"{JUDGED} AND {condition}"
    whole = f"cohort IN (SELECT cohort {rows} GROUP BY 1 HAVING count(DISTINCT subset) = 2)"
    return f"{same('signatures', 'signature', rows)} AND {same('whom', f'if({whole}, cohort, {PLACE})', rows)}"


def covers(rows):
    """These rows are of the patients whom the sentence names: by default, every held-out set that was scored."""

    def places(rows):
        listed = f"SELECT list_sort(list(DISTINCT {PLACE})) {rows} AND {{own}}"
        return f"coalesce(({listed} AND {HELD_OUT}), ({listed}))"

    scored = places("FROM validation_metrics WHERE metric = 'patients' AND value > 0")
    return f"{places(rows)} = if('{{whom}}' = '', {scored}, {{whom_list}})"


def measured(metric, timed=False):
    rows = f"FROM validation_metrics WHERE metric = '{metric}' AND value IS NOT NULL"
    return covers(rows) + f" AND {same('years', 'horizon_years::INT::TEXT', rows)}" * timed


def shown(table, column):
    return covers(f"FROM {table} WHERE {column} IS NOT NULL AND {SHOWN}")


def funnel(condition):
    return some(f"FROM feature_funnel WHERE {{own}} AND {condition}")


def settings(asset, condition):
    return some(f"FROM materializations WHERE asset = '{asset}' AND coalesce({{own}}, true) AND {condition}")


TRAINING = "FROM splits JOIN samples USING (cohort, sample) WHERE subset = 'train'"
FITTED = some("FROM signatures WHERE {own} AND status = 'ok'")
NO_BATCH = "NOT " + some("FROM information_schema.columns WHERE table_name = 'samples' AND column_name = 'batch'")
SET_ASIDE = "(SELECT count(*) = {all} AND count_if(subset = 'test') = {held} FROM splits WHERE cohort = '{cohort}')"
FAILED = "FROM failures WHERE cohort = '{cohort}'"
RIVALS = "FROM score_beside_expression WHERE model = 'signature' AND cohort IS NOT NULL"
STAND_IN = "expression_signatures = '(default recipe)'"

CROSSED = rf"In cross-validation of the whole discovery procedure {SIZE}, the C-index was"

VERDICT = {
    r"(?P<verdict>Validated|Internal evidence only|No evidence|Not tested|Not confirmed)": some(
        "FROM verdicts WHERE {own} AND verdict = lower('{verdict}') "
        "AND (verdict = 'validated') = coalesce(external_p < 0.05, false) "
        "AND (verdict = 'not tested') = (coalesce(external_p, test_p, permutation_p, left_out_p, cv_p) IS NULL)"
    ),
    rf"In {WHERE}, the hazard ratio per SD of the score was {CI} and the C-index was (?P<c>[\d.]+) "
    rf"\(95% CI (?P<c_low>[\d.]+) to (?P<c_high>[\d.]+)\)": (
        some(POOLED + " AND metric = 'hazard_ratio_per_sd'")
        + " AND "
        + some(
            POOLED.replace("{value}", "{c}").replace("{low}", "{c_low}").replace("{high}", "{c_high}")
            + " AND metric = 'c_index'"
        )
    ),
    rf"In {WHERE}, the AUC was {CI}": some(POOLED + " AND metric = 'roc_auc'"),
    r"In (?P<names>.+), patients were compared only with others of the same batch": same(
        "names", "cohort", "FROM meta_analysis_cohorts WHERE {own} AND stratified_by = 'batch'"
    ),
    rf"{CROSSED} {CI}": (
        some(f"FROM validation_metrics WHERE {{own}} AND metric = 'cv_c_index' AND NOT apparent AND {ROUNDS}")
        + f" AND (SELECT count(*) = {{patients}} AND sum(event) = {{events}} {TRAINING})"
    ),
    rf"{CROSSED} {CI} among patients of the same batch": (
        some(f"FROM validation_metrics WHERE {{own}} AND metric = 'cv_c_index' AND NOT apparent AND {ROUNDS}")
        + " AND "
        + some("FROM batch_checks WHERE {own} AND subset = 'train' AND metric = 'batches' AND value > 1")
    ),
    r"A permutation test of the whole procedure gave p = (?P<p>[\d.]+)": (
        "(SELECT abs((count_if(value >= observed) + 1) / (count(*) + 1) - {p}) < 0.00051 "
        "FROM null_distributions WHERE {own} AND kind = 'permutation')"
    ),
    r"Because (?P<names>.+) had no part in choosing the features or their weights, \w+ \w+ counted as external": (
        same(
            "names",
            "cohort",
            "FROM meta_analysis_cohorts JOIN cohorts USING (cohort) "
            "WHERE {own} AND role = 'discovery' AND subset = 'external'",
        )
        + " AND NOT "
        + funnel("true")
    ),
    r"Only some of the signature's (?P<all>\d+) features were measured: (?P<count>\d+) in (?P<cohort>\w+).*": some(
        "FROM signature_coverage WHERE {own} AND (cohort, measured, n_features) = ('{cohort}', {count}, {all})"
    ),
    "There was no validation in an external cohort": "NOT "
    + some("FROM risk_scores WHERE {own} AND subset = 'external'"),
    "Nothing has tested it against chance|That takes enough held-out patients.*": (
        f"NOT {some('FROM cv_folds WHERE {own}')} AND NOT " + some("FROM risk_scores WHERE {own} AND subset <> 'train'")
    ),
    "Whether the score adds to .+ could not be tested in a test split or another cohort": "NOT "
    + some("FROM meta_analysis WHERE {own} AND metric = 'adjusted_hazard_ratio'"),
    "No clinical covariates were specified, so the score's added value was not tested": "NOT "
    + some("FROM adjusted_tests WHERE model = 'covariates'"),
    rf"The score added prognostic information to (?P<names>[\w ]+): in "
    rf"{WHERE}, the adjusted hazard ratio per SD was {CI}, (?:Holm-adjusted )?p < 0.001": (
        some(POOLED + " AND metric = 'adjusted_hazard_ratio' AND p_value < 0.001")
        + " AND "
        + same(
            "names",
            "name",
            "FROM (SELECT unnest(string_split(adjusted_for, ', ')) AS name FROM meta_analysis_cohorts "
            "WHERE {own} AND metric = 'adjusted_hazard_ratio')",
        )
    ),
    r"The adjusted estimate leaves out (?P<cohort>\w+) \(no patient has (?P<lost>\w+)\)": (
        "(SELECT count({lost}) = 0 FROM samples WHERE cohort = '{cohort}') AND NOT "
        + some(f"{ADJUSTED} AND cohort = '{{cohort}}'")
    ),
    r"This analysis excluded (?P<count>\d+) patients? with a missing covariate, and the SD .*": (
        f"(SELECT sum(whole.patients - own.patients) = {{count}} FROM ({ADJUSTED}) own "
        "JOIN populations whole USING (signature, cohort, subset) WHERE subset = 'external')"
    ),
    r"In all, (?P<count>\d+) distinct signatures were tested in (?:each of )?(?P<names>.+), including this one": (
        same("names", "cohort", f"FROM (SELECT cohort FROM ({TRIED}) GROUP BY 1 HAVING count(*) = {{count}})")
    ),
    r"With (?P<events>\d+) events, the study had 80% power to detect a hazard ratio of (?P<ratio>[\d.]+) or more .*": (
        some("FROM meta_analysis WHERE {own} AND events = {events}")
        + " AND abs(exp(5.603 / sqrt({events})) - {ratio}) < 0.051"
    ),
    r"This estimate leaves out (?P<cohort>\w+) \(it failed\)": some(FAILED),
    r"The analysis is incomplete: (?P<asset>\w+) for (?P<cohort>\w+) failed, .*": some(
        FAILED + " AND asset = '{asset}'"
    ),
    "The cohorts that trained the signature were identified by name and accession only, .*": settings(
        "training_overlap", "true"
    ),
    "Overlap with its training patients could not be checked, since a table of coefficients names none": some(
        "FROM signatures WHERE {own} AND recipe = 'imported'"
    ),
    "Overlap with its training patients could not be checked, since a list of genes names none": some(
        "FROM signatures WHERE {own} AND recipe = 'signed-mean'"
    ),
    r"The signature's training patients reappeared in (?P<cohort>\w+): "
    r"(?P<count>\d+) of the (?P<all>\d+) samples .*": (
        "(SELECT count(*) = {count} FROM exclusions WHERE {own} AND cohort = '{cohort}') "
        "AND (SELECT patients = {all} - {count} FROM meta_analysis WHERE {own} AND metric = 'c_index')"
    ),
    rf"At the locked cut-off, most \w+ samples in (?P<cohort>\w+) were misclassified: (?P<rate>\w+) was {CI}": some(
        "FROM validation_metrics WHERE {own} AND cohort = '{cohort}' AND value < 0.5 "
        "AND metric = replace('{rate}', 'sensitivity', 'recall') AND " + ROUNDS
    ),
    r"No signature: the (?P<stage>\w+) step '(?P<step>.+)' kept 0 of (?P<count>\d+) features.*": (
        funnel("stage = '{stage}' AND step = '{step}' AND kept = 0") + " AND " + funnel("kept = {count}")
    ),
    r"Local FDR: (?P<count>\d+) z-values are too few.*": "(SELECT count(p_value) = {count} FROM screen WHERE {own})",
    "There is no evidence to weigh": "NOT " + FITTED,
}

PATIENTS = {
    r"The (?P<role>\w+) cohorts? (?:was|were) (?P<names>.+?)(?:, and the \w+ cohorts? (?:was|were) (?P<others>.+))?": (
        same("names", "cohort", "FROM cohorts WHERE role = '{role}'")
        + " AND (SELECT coalesce(list_sort(list(cohort)), []) FROM cohorts WHERE role <> '{role}') = {others_list}"
    ),
    r"The data were read from the following files: (?P<files>.+)": (
        "(SELECT bool_and(contains('{files}', path) AND contains('{files}', 'for ' || cohort)) FROM input_files "
        "JOIN materializations USING (fingerprint) WHERE asset IN ('psi', 'expression', 'samples'))"
    ),
    r"The data of (?P<names>.+) came from (?P<source>.+)": settings("report", "contains(settings, '{source}')"),
    r"In (?P<names>.+), the counts of sequencing runs of the same sample were summed": same(
        "names", "cohort", "FROM readings WHERE about = 'sequencing runs'"
    ),
    "The supplement lists the input files with their checksums": some("FROM input_files WHERE sha256 IS NOT NULL"),
    r"The endpoint was (?P<endpoint>.+)": "(SELECT bool_and(endpoint = '{endpoint}') FROM cohorts)",
    r"In (?P<names>.+), splicing was measured as per cent spliced in \(PSI\), with the values as supplied": same(
        "names", "cohort", "FROM materializations WHERE asset = 'psi' AND (settings ->> 'matrix') IS NOT NULL"
    ),
    r"In (?P<names>.+), per cent spliced in \(PSI\) came from rMATS \(Shen et al. 2014\), "
    r"and was left missing under (?P<reads>\d+) reads": same(
        "names", "cohort", "FROM materializations WHERE (settings ->> '$.rmats.min_reads') = '{reads}'"
    ),
    r"In (?P<names>.+), per cent spliced in \(PSI\) was computed from the supplied transcript abundances .+ "
    r"had under (?P<tpm>[\d.]+) TPM": same(
        "names", "cohort", "FROM materializations WHERE asset = 'psi' AND (settings ->> 'min_tpm')::DOUBLE = {tpm}"
    ),
    r"In (?P<names>.+), gene expression was log2\(TPM \+ 1\), with TPM summed over each gene's transcripts": same(
        "names", "cohort", "FROM materializations WHERE asset = 'transcripts'"
    ),
    r"In (?P<names>.+), per cent spliced in \(PSI\) was computed from uniquely (?P<multiply>and multiply )?mapped "
    r"reads across the splice junctions of the annotation's events, averaged over each form's junctions .+, "
    r"and left missing under (?P<reads>\d+) reads": same(
        "names",
        "cohort",
        "FROM materializations WHERE asset = 'psi' AND (settings ->> 'junctions') IS NOT NULL "
        "AND (settings ->> 'min_reads') = '{reads}' AND (settings ->> 'multi_mapping')::BOOL = ('{multiply}' <> '')",
    ),
    r"In (?P<names>.+), per cent spliced in \(PSI\) came from (?:vast-tools|psichomics|LeafCutter|Whippet)"
    r"(?:, and was left missing under (?P<reads>\d+) reads)?": settings(
        "psi", "list_contains({names_list}, cohort) AND '{reads}' IN ('', settings ->> 'min_reads')"
    ),
    r"The junctions of (?P<cohort>\w+) were moved to the annotation's genome build by a chain file": some(
        "FROM notes WHERE cohort = '{cohort}' AND note LIKE 'The chain moved the junctions%'"
    ),
    r"Of the (?P<all>\d+) events of (?P<cohort>\w+), (?P<named>\d+) were named by their coordinates"
    r"(?: in SpliceSeq's gene structure)?(?P<moved>, moved to another genome build by a chain file)?": (
        "(SELECT count(DISTINCT given) = {all} AND count(DISTINCT given) FILTER (reason IS NULL) = {named} "
        "FROM event_names WHERE cohort = '{cohort}') AND "
        + settings("psi", "cohort = '{cohort}' AND ((settings ->> '$.naming.chain') IS NULL) = ('{moved}' = '')")
    ),
    r"In (?P<cohort>\w+), (?P<events>\d+) events? stayed unmatched: (?P<reason>.+)": (
        "(SELECT count(*) = {events} FROM event_names WHERE cohort = '{cohort}' AND reason = '{reason}')"
    ),
    r"In (?P<names>.+), gene expression was supplied as logarithms": same("names", "cohort", "FROM expression"),
    r"In (?P<names>.+), gene expression was computed from CEL files by the robust multi-array average \(RMA; .+\), "
    r"fitted on (?:each cohort's own arrays|the (?P<arrays>\d+) arrays outside the test set and applied unchanged to "
    r"that set)(?P<probes>, and then averaged over each gene's probe sets)?": same(
        "names",
        "cohort",
        "FROM materializations m WHERE asset = 'expression' AND (settings ->> 'cdf') IS NOT NULL "
        "AND ((settings ->> 'probes') IS NULL) = (length($${probes}$$) = 0) AND 0{arrays} = ("
        "SELECT if(bool_or(subset = 'test'), count(*) FILTER (subset IS DISTINCT FROM 'test'), 0) "
        "FROM samples LEFT JOIN splits USING (cohort, sample) WHERE cohort = m.cohort AND included)",
    ),
    "Survival analyses included one sample from each patient with a known outcome": (
        some("FROM signatures WHERE task = 'survival'")
        + " AND (SELECT count(DISTINCT (cohort, patient)) = count(time_years) FROM samples WHERE eligible)"
    ),
    r"Before any model was fitted, (?P<held>\d+) of the (?P<all>\d+) patients of (?P<cohort>\w+) "
    r"were set aside at random as a test split, stratified by outcome, (?P<names>.+)": (
        SET_ASIDE
        + " AND "
        + same("names", "variable", "FROM split_balance WHERE variable NOT IN ('event', 'time_years')")
    ),
    r"The clinical variable (?P<column>\w+) assigned (?P<held>\d+) of the "
    r"(?P<all>\d+) patients of (?P<cohort>\w+) to a test split": (
        SET_ASIDE + " AND (SELECT bool_and({column} = subset) FROM splits JOIN samples USING (cohort, sample))"
    ),
    "We checked for patients shared between the training and validation sets .*, and found none to exclude": (
        "(SELECT count(DISTINCT subset = 'train') = 2 FROM splits) AND NOT "
        + some("FROM exclusions WHERE reason LIKE 'also in%'")
    ),
    r"We looked for the cohorts on which its authors trained (?P<who>\w+) by name and accession only, and found "
    r"(?:none|(?P<names>.+), where results are therefore apparent)": (
        "(SELECT coalesce(list_sort(list(DISTINCT cohort)), []) FROM validation_metrics "
        "WHERE signature = '{who}' AND apparent AND metric = 'c_index') = {names_list}"
    ),
    r"We checked (?P<cohort>\w+) for the patients who trained (?P<who>\w+), and excluded (?P<count>\d+) samples": (
        "(SELECT count(*) = {count} FROM exclusions WHERE signature = '{who}' AND cohort = '{cohort}')"
    ),
}

DISCOVERY = {
    r"The (?:signature|classifier) (?P<who>\w+) was obtained as follows": some(
        "FROM verdicts WHERE {own} AND signature = '{who}' AND position > 1"
    ),
    r"The classifier predicts whether a sample's (?P<label>\w+) is (?P<value>\w+)": some(
        "FROM classes WHERE {own} AND positive AND value = '{value}'"
    ),
    r"The model was developed on the (?P<assay>PSI|gene expression) values of (?P<patients>\d+) "
    r"training \w+ \((?P<events>\d+) \w+\) from (?P<names>.+)": (
        f"(SELECT count(*) = {{patients}} AND sum(event) = {{events}} {TRAINING}) "
        f"AND {same('names', 'cohort', TRAINING)} AND "
        + some("FROM signatures WHERE {own} AND '{assay}' ILIKE '%' || assay")
    ),
    r"We kept features that had (?P<rule>no missing values|at least \d+%).* "
    r"(?:at least (?P<sd>[\d.]+)|variation) among training patients": (
        funnel("step LIKE '{rule}%'") + " AND (SELECT min(sd) >= 0{sd} FROM filtered_features WHERE {own})"
    ),
    r"Any missing values were imputed from the (?P<count>\d+) nearest samples": settings(
        "filtered_features", "settings LIKE '%\"neighbours\": {count}%'"
    ),
    "Each feature was standardized within each cohort": some(
        "FROM cohort_scaling JOIN cohorts USING (cohort) WHERE {own} AND role = 'discovery'"
    ),
    r"A Cox model .* for each feature, (?:with no threshold on its p-value|which was kept at a Wald p < (?P<p>\S+))": (
        some("FROM screen WHERE {own} AND coefficient IS NOT NULL")
        + " AND ('{p}' <> '') = "
        + funnel("step LIKE 'p below {p}%'")
    ),
    r"Selection took the (?P<count>\d+) with .*": funnel("step = 'smallest p-values' AND kept = {count}"),
    r"Values were standardized and truncated at ±1.5 SD, .*": funnel("step LIKE '%ridge%'"),
    "A separate ridge was fitted in each cohort, .*": f"(SELECT count(DISTINCT cohort) > 1 {TRAINING})",
    r"The same folds were used to describe .* with (?P<least>\d+) to (?P<most>\d+) features; .*": (
        "(SELECT min(max_features) = {least} AND max(max_features) = {most} FROM panel_sizes WHERE {own})"
    ),
    r"The procedure was also repeated with each of the (?P<count>\d+) discovery cohorts left out in turn, .*": (
        "(SELECT count(DISTINCT cohort) = {count} FROM left_out_scores WHERE {own})"
    ),
    "Those results were pooled by random effects .* with the variance doubled .*": (
        "(SELECT abs(sum(1 / (c.std_error ** 2 + tau2)) * any_value(p.std_error) ** 2 - 2) < 1e-9 FROM meta_analysis p "
        "JOIN meta_analysis_cohorts c USING (signature, subset, metric) "
        "WHERE {own} AND subset = 'left out' AND metric = 'c_index')"
    ),
    r"The score is the mean z-score, .* of the (?P<all>\d+) features .* with (?P<count>\d+) counted negatively": (
        "(SELECT count(*) = {all} AND count_if(coefficient < 0) = {count} FROM signature_features WHERE {own})"
    ),
    "The cut-off was 0": some("FROM signatures WHERE {own} AND cutoff = 0"),
    "The standardized deviance residuals .* by ridge regression .*": funnel("step LIKE '%ridge%'"),
    "As in a sparse linear mixed model .*": funnel("step LIKE '%ridge%'"),
    "Each random signature was fitted .*": some("FROM null_distributions WHERE {own} AND kind = 'random_signature'"),
    "That effect was estimated from the feature's score statistic .*": funnel("step LIKE '%ridge%'"),
    "The covariates entered both that Cox model and the ridge, .*": funnel("step LIKE '%ridge%'")
    + " AND "
    + some("FROM adjusted_tests WHERE {own} AND model IN ('covariates', 'partial')"),
    "In covariances, a feature counted as its mean .*": f"(SELECT count(DISTINCT cohort) > 1 {TRAINING})",
    "A feature's contribution was the absolute product .*": funnel("step LIKE '%ridge%'"),
    "Their weights were those that reproduced the score .*": funnel("step LIKE '%ridge%'"),
    "That slope was a posterior mean .*": FITTED + " AND " + settings("signature", "settings LIKE '%\"shrunk\"%'"),
    r"Of the features that contributed most, (?P<count>\d+) were kept, .*": some(
        "FROM signatures WHERE {own} AND n_features = {count}"
    ),
    "To correct for overfitting, .*": FITTED + " AND " + settings("signature", "settings LIKE '%\"shrunk\"%'"),
    "The selected features were fitted in one Cox model, .*": some("FROM joint_model WHERE {own} AND model = 'final'"),
    "The features were those of a fixed list of genes: (?P<names>.+)": same(
        "names", "gene", "FROM signature_features JOIN features USING (feature)"
    ),
    "The score was the probability from a ridge logistic regression, .*": some(
        "FROM signatures WHERE {own} AND status = 'ok' AND task = 'classification'"
    ),
    r"The cut-off on the score was fixed at (?P<value>[\d.]+)": some(
        "FROM signatures WHERE {own} AND cutoff = {value}"
    ),
    r"(?:Patients above the|The cut-off was learned from their scores, by the method) '?(?P<average>mean|median).*": (
        "(SELECT abs({average}(score) - any_value(cutoff)) < 1e-9 FROM risk_scores "
        "JOIN signatures USING (signature) WHERE {own} AND subset = 'train')"
    ),
    r"The Cox models used in discovery were (?:adjusted for (?P<names>[\w ]+))?(?:, "
    r"and )?(?:stratified by (?P<strata>.+))?": (
        settings("samples", "list_sort((settings -> 'covariates')::TEXT[]) = {names_list}")
        + f" AND ('{{strata}}' LIKE '%cohort%') = (SELECT count(DISTINCT cohort) > 1 {TRAINING})"
        + " AND ('{strata}' LIKE '%batch%') = "
        + some("FROM batch_checks WHERE subset = 'train' AND metric = 'batches' AND value > 1")
    ),
    "No feature remained, so no model was fitted": some(
        "FROM signatures WHERE {own} AND n_features = 0 AND cutoff IS NULL"
    ),
    "Proportional hazards were tested in the training patients .*": some(
        "FROM checks WHERE {own} AND name = 'proportional_hazards'"
    ),
    r"For internal validation, .* in (?P<repeats>\d+) rounds? of (?P<folds>\d+)-fold cross-validation; .*": (
        "(SELECT count(*) = {repeats} * {folds} FROM cv_folds WHERE {own})"
    ),
    r"Empirical p-values .* from (?P<permuted>\d+) permutations .* and (?P<random>\d+) random signatures .*": (
        "(SELECT count_if(kind = 'permutation') = {permuted} "
        "AND count(*) = {permuted} + {random} FROM null_distributions WHERE {own})"
    ),
    r"A table of (?P<count>\d+) coefficients was imported, and not refitted": some(
        "FROM signatures WHERE {own} AND recipe = 'imported' AND n_features = {count}"
    ),
    "It was taken from .*": settings("signature", "(settings ->> 'published') IS NOT NULL"),
    "The paper's text (?:gives directions and no coefficients|does not name the regulators' targets), .*": settings(
        "signature", "(settings ->> 'published') IN ('coad-as-pfs', 'liu2017')"
    ),
    "They weigh regulators' activities: .*": settings("signature", "(settings ->> 'network') IS NOT NULL"),
    "Training patients gave each feature's mean and SD.*": some("FROM risk_scores WHERE {own} AND subset = 'train'"),
    r"Its features have the centre and scale of (?P<count>\d+) samples of (?P<cohort>\w+)": (
        "(SELECT count(*) = {count} FROM samples WHERE cohort = '{cohort}' AND eligible)"
    ),
    r"Its baseline hazard was estimated again in (?P<all>\d+) \w+ \((?P<events>\d+) \w+\) of (?P<cohort>\w+).*": (
        "(SELECT count(*) = {all} AND sum(event) = {events} FROM scored_patients WHERE {own} AND cohort = '{cohort}')"
    ),
    "A locked signature file was imported(?: unchanged)?": FITTED + " AND NOT " + funnel("true"),
}

ANALYSES = {
    rf"We applied {CALLED} without refitting to (?P<whom>.+), whose patients had no part .*": scored_by(
        f"NOT {UNSOUGHT}"
    ),
    rf"We applied {CALLED} without refitting to (?P<whom>.+), whose patients were assumed .*": scored_by(UNSOUGHT),
    "Unless stated otherwise, the analyses below refer to these patients": some(JUDGED),
    "The statistical methods were otherwise those of the primary signature": some(JUDGED),
    "No independent patients were available for .*": "(SELECT bool_and(subset = 'train') FROM risk_scores)",
    rf"{FOR}[Mm]issing features were (?:set to their|left out of the) mean, and .* (?P<share>\d+)% .*": (
        "(SELECT min(coverage) >= {share} / 100 - 1e-9 AND min(coverage) < 1 AND count(fidelity) = 0 FROM risk_scores "
        "WHERE signature IN {signatures_list})"
    ),
    rf"{FOR}[Mm]issing features were predicted .* (?P<share>\d+)% .* correlate at least (?P<r>[\d.]+) .*": (
        "(SELECT bool_and(coverage >= {share} / 100 OR fidelity >= {r}) AND min(fidelity) < 1 FROM risk_scores "
        "WHERE signature IN {signatures_list} AND subset <> 'train')"
    ),
    r"The signature (?P<names>.+) was compared with (?P<count>\d+) published signatures on the same .*": (
        same("names", "signature", "FROM published_ranking")
        + " AND (SELECT count(DISTINCT published) = {count} FROM published_ranking WHERE holm_p_value IS NOT NULL)"
    ),
    r"In (?P<count>\d+) of them, each gene was weighted by .*": (
        "(SELECT count(DISTINCT published) = {count} FROM published_lists JOIN published_ranking USING (published) "
        "WHERE weights = 'training' AND difference IS NOT NULL)"
    ),
    r"These include (?P<count>\d+) of the 37 markers of .*": (
        "(SELECT count(DISTINCT marker) >= {count} FROM adjusted_tests WHERE p_value IS NOT NULL)"
    ),
    r"The score was tested in a Cox model beside the mean z-score of (?P<count>\d+) proliferation genes": (
        "(SELECT bool_and(genes = {count}) FROM proliferation_tests)"
    ),
    rf"{FOR}[Ff]eatures were standardized in (?P<cohort>\w+) by the \d+ samples of (?P<file>\S+), .*": (
        some("FROM input_files WHERE path = '{file}'")
        + " AND NOT "
        + some("FROM calibration WHERE cohort = '{cohort}' AND signature IN {signatures_list}")
    ),
    rf"{FOR}[Ff]eatures were standardized within (?P<cohorts>.+), so absolute risks were not estimated there": (
        same("cohorts", "cohort", "FROM cohort_scaling WHERE signature IN {signatures_list}")
        + " AND NOT "
        + some("FROM calibration JOIN cohort_scaling USING (signature, cohort)")
    ),
    rf"Hazard ratios per standard deviation \(SD\) of the score{WHOM} were .*": measured("hazard_ratio_per_sd"),
    rf"The primary measure of performance{WHOM} was Harrell's C-index .*": measured("c_index"),
    rf"We also estimated Uno's C-index{WHOM}, which .*": measured("uno_c"),
    rf"Time-dependent discrimination{WHOM} was measured at {AT} by .*": measured("auc", timed=True),
    rf"Risk groups were compared by the log-rank test{WHOM}": measured("logrank_p"),
    rf"Calibration{WHOM} was measured by the ratio .* at {AT}": measured("observed_over_expected", timed=True),
    rf"Overall accuracy{WHOM} was measured by the Brier score .* at {AT}": measured("brier", timed=True),
    rf"The primary measure of classification{WHOM} was the area under the ROC curve .*": measured("roc_auc"),
    rf"Sensitivity, specificity, precision and accuracy were calculated at the locked cut-off{WHOM}": measured(
        "accuracy"
    ),
    "All confidence intervals .* at 95%": some("FROM validation_metrics WHERE low IS NOT NULL"),
    "Within a cohort, intervals for the C-index .*": some(
        "FROM validation_metrics WHERE metric = 'c_index' AND low > 0"
    ),
    "Within a cohort, intervals for the AUC .*": some("FROM validation_metrics WHERE metric = 'roc_auc' AND low > 0"),
    "Proportions have Wilson intervals .*": some("FROM validation_metrics WHERE metric = 'accuracy' AND low > 0"),
    rf"Survival was estimated by the Kaplan-Meier method \(.*\){WHOM}": covers(
        f"FROM survival_curves WHERE estimator = 'kaplan-meier' AND {LOCKED}"
    ),
    r"We drew (?P<roc>time-dependent ROC curves)?(?:, | and )?(?P<calibration>calibration plots)?(?: and )?"
    rf"(?P<decision>decision curves \(.*\))?{WHOM}": (
        f"('{{roc}}' = '' OR {shown('roc_areas', 'auc')}) "
        f"AND ('{{calibration}}' = '' OR {shown('calibration', 'observed')}) "
        f"AND ('{{decision}}' = '' OR {shown('decision_curves', 'net_benefit')})"
    ),
    rf"Univariable Cox models were fitted for the score and each covariate{WHOM}": shown(
        "univariable_tests", "hazard_ratio"
    ),
    "Each discovery cohort also served as a validation set, for the model that was developed without it": some(
        "FROM survival_curves WHERE subset = 'left out'"
    ),
    "Cross-validated curves were drawn from the first round, .*": (
        "(SELECT sum(patients) FROM risk_groups WHERE subset = 'cross-validated') "
        "= (SELECT count(*) FROM cv_scores WHERE repeat = 1)"
    ),
    "Cross-validated ROC curves compared only .*": some("FROM roc_areas WHERE subset = 'cross-validated'"),
    "These scores were also entered into Cox models, .*": some(f"FROM univariable_tests WHERE NOT {LOCKED}"),
    "Cross-validated models and measures compare patients within folds, .*": some(
        "FROM risk_groups WHERE subset = 'cross-validated'"
    ),
    "In each fold, the score's weight .*": some(
        "FROM added_value WHERE subset = 'cross-validated' AND difference <> 0"
    ),
    rf"To measure the gain in discrimination, .* and then compared{WHOM}": shown("added_value", "difference"),
    r"In the locked models, the effects? of (?P<names>.+) w\w+ linear, unless a linear spline .*": same(
        "names", "term", "FROM clinical_models WHERE term <> 'score' AND NOT contains(term, ':')"
    ),
    rf"{FOR}[Tt]he score's weight in the combined model was estimated from cross-validated scores": same(
        "signatures", "signature", f"FROM cv_scores SEMI JOIN (FROM added_value WHERE {SHOWN}) USING (signature)"
    ),
    rf"Differences between subgroups were .* tests of interaction{WHOM}": shown("subgroups", "interaction_p"),
    rf"Pairs of signatures were compared{WHOM}, among .*": shown("signature_comparisons", "difference"),
    rf"Added value was assessed by the Wald test of the score in a Cox model adjusted for (?P<names>.+?){WHOM}": covers(
        f"FROM adjusted_tests WHERE {SHOWN} AND p_value IS NOT NULL "
        "AND list_sort(string_split(adjusted_for, ', ')) = {names_list}"
    ),
    r"Too few patients in (?P<whom>.+) had every covariate, so a partial model used only (?P<names>.+)": covers(
        "FROM adjusted_tests WHERE model = 'partial' AND list_sort(string_split(adjusted_for, ', ')) = {names_list}"
    ),
    r"For these tests, continuous covariates were modelled as B-splines with up to (?P<freedom>\d) degrees .*": (
        f"(SELECT max(degrees_of_freedom) = {{freedom}} FROM adjusted_tests WHERE {SHOWN})"
    ),
    r"In (?P<names>.+), patients were compared only with others of the same batch": (
        same("names", "cohort", "FROM populations WHERE stratified_by = 'batch'")
        + " AND NOT "
        + some(
            "FROM validation_metrics a JOIN populations USING (signature, cohort, subset) "
            "JOIN meta_analysis_cohorts b USING (signature, cohort, subset, metric, patients) "
            "WHERE abs(a.value - b.value) > 1e-9"
        )
    ),
    rf"The proportional-hazards assumption for the score was tested{WHOM} by .*": shown("time_effects", "p_value"),
    "No batch variable was supplied, .*": NO_BATCH,
    r"Estimates from (?P<whom>.+) were pooled by random effects .*": same(
        "whom",
        PLACE,
        "FROM meta_analysis_cohorts WHERE weight < 1 AND subset = if('{whom}' LIKE 'the test%', 'test', 'external')",
    ),
    r"The primary signature \((?P<who>\w+)\) was tested at the 5% level, .* ones \((?P<names>.+)\) were .*": (
        some("FROM whole.verdicts WHERE position = 1 AND signature = '{who}'")
        + " AND "
        + same(
            "names", "signature", "FROM whole.verdicts WHERE position > 1 AND coalesce(external_p, test_p) IS NOT NULL"
        )
    ),
    r"For (?P<names>.+), each event's PSI was regressed on a spline of its gene's expression .*": same(
        "names", "signature", "FROM score_beside_expression WHERE model = 'all' AND explained IS NOT NULL"
    ),
    r"In (?P<names>.+), both models also held (?:the expression signatures? (?P<rivals>.+?))?(?: and )?"
    r"(?P<fitted>an expression signature from the default recipe)?, where scored": (
        f"{same('names', 'cohort', RIVALS)} "
        f"AND coalesce((SELECT list_sort(list(DISTINCT expression_signatures)) {RIVALS} AND NOT {STAND_IN}), []) "
        f"= {{rivals_list}} AND ('{{fitted}}' <> '') = {some(f'{RIVALS} AND {STAND_IN}')}"
    ),
    "Each event was tested likewise beside its own gene alone, .*": some(
        "FROM events_beside_expression WHERE fdr >= p_value"
    ),
    "These tests were of no held-out patient, and are apparent": "NOT "
    + some("FROM score_beside_expression WHERE NOT apparent AND p_value IS NOT NULL AND model = 'all'"),
    "The held-out cohorts of these tests were pooled by random effects": some(
        "FROM score_beside_expression WHERE cohort IS NULL"
    ),
    r"The effect of the events of (?P<names>.+) on the reading frame was read from .*": same(
        "names", "signature", "FROM event_effects WHERE transcript IS NOT NULL"
    ),
    r"For (?P<names>.+), the gene sets of (?P<files>.+) were tested for over-representation .*": (
        f"{same('names', 'signature', 'FROM over_representation')} "
        f"AND {same('files', 'collection', 'FROM over_representation')}"
    ),
    r"For (?P<names>.+), sets with an FDR below (?P<fdr>\S+) were linked where .* at least (?P<kappa>\S+), .*": (
        f"{same('names', 'signature', 'FROM gene_set_groups')} "
        "AND (SELECT max(fdr) < {fdr} FROM gene_set_groups NATURAL JOIN over_representation) "
        "AND NOT " + some("FROM gene_set_links WHERE kappa < {kappa} - 1e-9")
    ),
    r"The genes of (?P<names>.+) were looked up in the supplied list of cancer genes": same(
        "names", "signature", "FROM cancer_genes WHERE signature IS NOT NULL"
    ),
    r"For (?P<name>\S+), the classifier was also fitted .* best (?P<sizes>.+) of its .* of (?P<whom>.+), which .*": (
        same("sizes", "n_features::TEXT", "FROM held_out_sizes WHERE signature = '{name}'")
        + " AND "
        + same("whom", "cohort", "FROM held_out_sizes WHERE signature = '{name}'")
    ),
    r"For (?P<names>.+), principal components of all cohorts were also taken after quantile normalization .*": same(
        "names", "signature", "FROM cohort_pca WHERE scaling = 'quantile'"
    ),
    r"All analyses used splicesig (?P<version>\S+), with random seed (?P<seed>\d+)": (
        "(SELECT bool_and((versions ->> 'splicesig') = '{version}' AND seed = {seed}) FROM materializations)"
    ),
    "Part of the run failed, and these methods describe the rest": some("FROM failures"),
}

YEARS = r"years? (?P<years>\d+(?:(?:,| and) \d+)*)"
FURTHER = {
    r"The locked risk groups were compared within subgroups of (?P<names>.+)": same(
        "names", "variable", "FROM subgroup_risk_groups WHERE level IS NOT NULL AND hazard_ratio IS NOT NULL"
    ),
    f"The risk groups were compared among the patients followed beyond {YEARS}": same(
        "years", "landmark_years::INT::TEXT", "FROM subgroup_risk_groups WHERE landmark_years > 0 AND hazard_ratio > 0"
    ),
    f"Harrell's C was taken among the patients followed beyond {YEARS}": same(
        "years", "landmark_years::INT::TEXT", "FROM landmark_concordance WHERE landmark_years > 0 AND c_index >= 0"
    ),
    f"Nearest-neighbour ROC curves .* were estimated at {YEARS}": same(
        "years", "horizon_years::INT::TEXT", "FROM neighbour_roc_curves"
    ),
    r"The cohorts' means or shares of (?P<names>.+) were pooled by random effects .*": same(
        "names", "variable", "FROM case_mix_cohorts WHERE weight < 1"
    ),
    r"Funnel asymmetry was tested for (?P<names>.+) \(.*": same(
        "names", "variable", "FROM case_mix WHERE asymmetry_p IS NOT NULL"
    ),
    r"Funnel asymmetry was not tested for (?P<names>.+), as fewer than 10 cohorts are too few": same(
        "names", "variable", "FROM case_mix WHERE asymmetry_p IS NULL AND cohorts BETWEEN 2 AND 9"
    ),
}


def sentences(text):
    return re.split(r"(?<!et al)\. (?=[A-Z\d])", text.removesuffix(".")) if text else []


def as_list(group, text):
    """The SQL list that a group of a pattern names."""
    if group == "signatures" and not text:
        return ["main"]
    if text in ("every cohort", "each cohort"):
        return "(SELECT list_sort(list(cohort)) FROM cohorts)"
    return sorted(filter(None, re.split(", | and ", text)))


def evidence_for(sentence, claims, name=""):
    """The query that must give true; None for a sentence that makes no known claim."""
    if not name and len(parts := re.split(r"(?:, and)? for (main|given)(?= in |$)", sentence)) > 1:
        each = [evidence_for(parts[0] + whom, claims, who) for who, whom in zip(parts[1::2], parts[2::2], strict=True)]
        return "SELECT " + " AND ".join(f"({sql})" for sql in each) if all(each) else None
    nouns = "(?= (?:(?:external |discovery )?cohort|test split|round|(?:other|distinct) signature))"
    sentence = re.sub(rf"\b({'|'.join(NUMBERS)}){nouns}", lambda word: str(NUMBERS.index(word[1]) + 1), sentence)
    for pattern, sql in claims.items():
        if match := re.fullmatch(pattern, sentence):
            groups = match.groupdict("")
            lists = {f"{key}_list": as_list(key, text) for key, text in groups.items()}
            own = f"signature = '{name}'" if name else "true"
            return "SELECT " + sql.format(own=own, **groups, **lists)
    return None


def warehouse_of(built, names=None):
    """The warehouse, with only the rows of these signatures if any are named. The schema `whole` has all."""
    database = duckdb.connect()
    database.execute(f"ATTACH '{built.folder}/results/warehouse.duckdb' AS whole (READ_ONLY)")
    tables = "SELECT table_name, 'signature' IN list(column_name) FROM duckdb_columns() WHERE database_name = 'whole'"
    for table, is_by_signature in database.sql(f"{tables} AND schema_name = 'main' GROUP BY 1").fetchall():
        condition = f"coalesce(signature IN {names}, true)" if names and is_by_signature else "true"
        database.execute(f'CREATE VIEW "{table}" AS FROM whole."{table}" WHERE {condition}')
    return database


def check(warehouse, said, claims, signature=""):
    for sentence in said:
        assert (sql := evidence_for(sentence, claims, signature)), f"No query checks: {sentence}"
        assert warehouse.sql(sql).fetchall() == [(True,)], f"{sentence}\n{sql}"
