"""Each number of a manuscript's results, tables and legends, with the query that must bear it out."""

from tests.report.claims import AT, CI, PLACE, ROUNDS, SIZE, VERDICT, same, some

NUMBER = r"-?[\d.]+"
SPAN = rf"(?:ranged from|was) (?P<least>{NUMBER})(?: to (?P<most>{NUMBER}))?"
WHEN = r"At (?P<years>[\d, and]+) years?"
HOW_MANY = r"in (?:(?P<count>\d+) of the|(?P<none>any) of the|all) (?P<all>\d+) validation sets"
EACH = r"(?P<each>(?:[\d.]+ \(95% CI [\d.]+ to [\d.]+\) in [^,()]+?(?:, | and |$))+)"
RANKING = "metric IN ('c_index', 'roc_auc')"
GAINS = "FROM added_value WHERE {own} AND NOT apparent AND metric = 'c_index' AND difference IS NOT NULL"
ALL_HELD_OUT = (
    "(SELECT sum(patients) = {patients} AND sum(events) = {events} FROM (SELECT DISTINCT cohort, subset, patients, "
    "events FROM adjusted_tests WHERE {own} AND model = 'unadjusted' AND NOT apparent))"
)
RANKED = "FROM published_ranking WHERE {own} AND basis = '{basis}' AND difference IS NOT NULL"
BASIS = r"(?:the discovery cohorts, each )?(?P<basis>external|left out)(?: patients| in turn)"


def near(column, group, digits=2):
    return f"abs({column} - {{{group}}}) < {0.51 / 10**digits}"


def spans(column, rows):
    most = "coalesce(try_cast('{most}' AS DOUBLE), {least})"
    ends = f"{near(f'min({column})', 'least')} AND abs(max({column}) - {most}) < 0.0051"
    return f"(SELECT {ends} {rows}) AND {same('years', 'horizon_years::INT::TEXT', rows)}"


def above_one(rows, limit=1):
    counts = f"count_if(low > {limit}) = if('{{none}}' <> '', 0, coalesce(try_cast('{{count}}' AS INT), {{all}}))"
    return f"(SELECT {counts} AND count(*) = {{all}} FROM {rows} AND {{own}})"


def in_each(rows):
    """Every set's estimate is in the sentence, and no other."""
    where = f"if(subset = 'cross-validated', 'cross-validation of ' || cohort, {PLACE})"
    text = f"printf('%.2f (95%% CI %.2f to %.2f) in %s', hazard_ratio, low, high, {where})"
    found = f"bool_and(contains('{{each}}', {text})) AND count(*) = len(string_split('{{each}}', '95%')) - 1"
    return f"(SELECT {found} FROM {rows} AND {{own}})"


def ranges(column, rows):
    return f"(SELECT {near(f'min({column})', 'least')} AND {near(f'max({column})', 'most')} FROM {rows} AND {{own}})"


GROUPS = "risk_groups WHERE risk_group = 'high' AND NOT apparent"
ADJUSTED = "adjusted_tests WHERE (model, role) = ('covariates', 'score') AND low IS NOT NULL AND NOT apparent"
MEMBERS = f"meta_analysis_cohorts WHERE {RANKING} AND low IS NOT NULL"
RATIOS = "FROM validation_metrics WHERE {own} AND metric = 'observed_over_expected' AND NOT apparent"
INTERACTIONS = (
    "FROM (SELECT DISTINCT cohort, subset, variable, interaction_p FROM subgroups WHERE {own} AND NOT apparent)"
)
RANGE = rf"ranged from (?P<least>{NUMBER}) to (?P<most>{NUMBER})"


def heaviest(count):
    order = f"ORDER BY abs(coefficient) DESC LIMIT {count}"
    named = "list_transform({names_list}, lambda name: split_part(name, ' ', 1))"
    rows = f"FROM (FROM signature_details WHERE {{own}} {order})"
    return f"(SELECT list_sort(list(coalesce(gene, feature))) {rows}) = list_sort({named})"


RESULTS = VERDICT | {
    r"A \w+ of (?P<count>\d+) [\w ]+ was developed in (?P<all>\d+) \w+ from .+, and then locked": (
        some("FROM signatures WHERE {own} AND n_features = {count}")
        + " AND (SELECT count(*) = {all} FROM risk_scores WHERE {own} AND subset = 'train')"
    ),
    r"We aimed .* whether a sample's \w+ is (?P<value>\w+)": some("FROM classes WHERE positive AND value = '{value}'"),
    r"It was tested in (?P<all>\d+) \w+ from .+": (
        "(SELECT count(score) = {all} FROM risk_scores WHERE {own} AND subset <> 'train')"
    ),
    rf"At the locked cut-off, sensitivity was (?P<recall>{NUMBER}) and specificity was (?P<specificity>{NUMBER})": (
        " AND ".join(
            some(f"FROM validation_metrics WHERE NOT apparent AND metric = '{name}' AND {near('value', name)}")
            for name in ("recall", "specificity")
        )
    ),
    r"The score interacted significantly with (?P<name>\w+) in .+? \(p = (?P<p>[\d.]+)\).*": some(
        f"{INTERACTIONS} WHERE variable = '{{name}}' AND interaction_p < 0.05 AND {near('interaction_p', 'p', 3)}"
    ),
    r"The (?P<all>\d+) tests of interaction were not corrected .*": (
        f"(SELECT count(interaction_p) = {{all}} {INTERACTIONS})"
    ),
    r"In (?:(?P<external>external) patients|the (?P<test>test) split|(?P<crossed>cross-valida)tion)"
    r"(?: of \w+, the only ones to whom both models applied)?"
    r" \((?P<patients>\d+) patients, (?P<events>\d+) events\), "
    rf"the C-index was (?P<clinical>{NUMBER}) for (?P<names>.+) alone and (?P<combined>{NUMBER}) with the score "
    rf"\(difference (?P<gain>{NUMBER}), 95% CI (?P<low>{NUMBER}) to (?P<high>{NUMBER})\)": some(
        "FROM pooled_gains WHERE {own} AND subset LIKE '{external}{test}{crossed}%' "
        "AND (patients, events) = ({patients}, {events}) "
        "AND list_sort(string_split(adjusted_for, ', ')) = {names_list} AND "
        + " AND ".join([near("clinical", "clinical"), near("combined", "combined"), near("difference", "gain", 3)])
        + f" AND {near('low', 'low', 3)} AND {near('high', 'high', 3)}"
    ),
    rf"In (?P<cohort>\w+) {SIZE}, the adjusted hazard ratio per SD was {CI}": some(
        f"FROM (SELECT hazard_ratio AS value, * FROM adjusted_tests) WHERE {ROUNDS} "
        "AND (patients, events) = ({patients}, {events}) "
        "AND (cohort, subset, model, role) = ('{cohort}', 'cross-validated', 'covariates', 'score')"
    ),
    f"The high-risk group .+ than the low-risk group {HOW_MANY}": above_one(GROUPS),
    f"The hazard ratio was {EACH}": in_each(GROUPS),
    f"The hazard ratio {RANGE}": ranges("hazard_ratio", GROUPS),
    f"After adjustment, .+ with a worse outcome {HOW_MANY}": above_one(ADJUSTED),
    f"The hazard ratio per SD was {EACH}": in_each(ADJUSTED),
    r"The signature did .*better than random signatures of the same size \(p = (?P<p>[\d.]+)\)": (
        "(SELECT abs((count_if(value >= observed) + 1) / (count(*) + 1) - {p}) < 0.0051 "
        "FROM null_distributions WHERE {own} AND kind = 'random_signature')"
    ),
    r"None of the (?P<all>\d+) permutations did as well, .*": (
        "(SELECT count(*) = {all} AND max(value) < any_value(observed) "
        "FROM null_distributions WHERE {own} AND kind = 'permutation')"
    ),
    rf"{WHEN}, observed and predicted risk differed by (?P<gap>{NUMBER}) percentage points on average": (
        f"(SELECT {near('100 * weighted_avg(abs(observed - predicted), patients)', 'gap', 1)} FROM calibration "
        "WHERE {own} AND model = 'score' AND NOT apparent)"
    ),
    rf"The change in the AUC at {AT} from adding the score {SPAN}": spans(
        "difference", "FROM added_value WHERE {own} AND metric = 'auc' AND NOT apparent"
    ),
    r"Of these, (?P<count>\d+) did not enter the primary results": (
        "(SELECT count(*) = {count} FROM exclusions WHERE {own})"
    ),
    "A single covariate has the direction that it had in training, so it may fall below 0.5": some(
        "FROM roc_areas WHERE model = 'covariate'"
    ),
    r"We analysed (?P<all>\d+) \w+ from (?P<cohorts>\d+) cohorts?(?:, of whom (?P<events>\d+) had an event)?": (
        "(SELECT count(*) = {all} AND '{events}' IN ('', sum(event)::TEXT) AND count(DISTINCT cohort) = {cohorts} "
        "FROM splits JOIN samples USING (cohort, sample))"
    ),
    r"The [\w ]+ comprised (?P<count>\d+) [\w ]+(?:, selected from (?P<all>\d+) candidates)?": some(
        "FROM signatures WHERE {own} AND n_features = {count} "
        "AND 0{all} = (SELECT coalesce(max(kept), 0) FROM feature_funnel WHERE {own})"
    ),
    "(?:These were|This was|The largest weights were those of) (?P<names>GENE.+)": heaviest(5),
    r"Higher values raised the score for (?P<up>\d+) of the features and lowered it for (?P<down>\d+)": (
        "(SELECT count_if(coefficient > 0) = {up} AND count_if(coefficient < 0) = {down} "
        "FROM signature_features WHERE {own})"
    ),
    rf"The C-index {RANGE}, and was significantly above chance in both validation sets": (
        f"{ranges('value', MEMBERS)} AND (SELECT count_if(low > 0.5) = 2 AND count(*) = 2 FROM {MEMBERS} AND {{own}})"
    ),
    rf"The C-index {RANGE}, and was .*above chance {HOW_MANY}": (
        f"{ranges('value', MEMBERS)} AND {above_one(MEMBERS, 0.5)}"
    ),
    rf"In (?:cross-)?validation(?:, counting .+ left out)? {SIZE}, the time-dependent AUC at {AT} {SPAN}": (
        spans("auc", "FROM roc_areas WHERE {own} AND model = 'score' AND NOT apparent") + f" AND {ALL_HELD_OUT}"
    ),
    rf"Estimates of the AUC at {AT} that rested on too few cases or controls are left out": same(
        "years",
        "horizon_years::INT::TEXT",
        "FROM roc_areas WHERE {own} AND model = 'score' AND NOT apparent AND auc IS NOT NULL AND low IS NULL",
    ),
    r"The curves are of (?P<patients>\d+) patients, (?P<events>\d+) events": ALL_HELD_OUT,
    rf"The score's curves are of all patients {SIZE}, and the others only of those with every covariate "
    r"\((?P<complete>\d+) patients, \d+ events\)": (
        f"{ALL_HELD_OUT} AND (SELECT sum(patients) = {{complete}} {GAINS})"
    ),
    rf"The ratio of observed to expected risk at {AT} {SPAN}": spans("value", RATIOS),
    rf"Calibration was worst at {AT} in (?P<whom>.+), with a ratio of {CI}": (
        f"(SELECT {ROUNDS} AND horizon_years = {{years}} AND {PLACE} = '{{whom}}' "
        f"{RATIOS} ORDER BY abs(ln(value)) DESC LIMIT 1)"
    ),
    rf"In {BASIS}, \w+ ranks (?P<rank>\d+) of (?P<all>\d+) by Harrell's C"
    "(?P<doubt>, though it is not shown to be the best)?": (
        "(SELECT 1 + count_if(published_c_index > c_index) = {rank} AND 1 + count(*) = {all} "
        f"AND ({{rank}} = 1 AND max(holm_p_value) >= 0.05) = ('{{doubt}}' <> '') {RANKED})"
    ),
    r"Allowing for (?P<all>\d+) comparisons, it is clearly ahead of (?P<count>\d+), and clearly behind none": some(
        "SELECT basis FROM published_ranking WHERE {own} AND difference IS NOT NULL GROUP BY basis "
        "HAVING count(*) = {all} AND count_if(holm_p_value < 0.05 AND difference > 0) = {count}"
    ),
    r"(?P<count>\d+) more could not be compared there": some(
        "SELECT basis FROM published_ranking WHERE {own} GROUP BY basis HAVING count_if(difference IS NULL) = {count}"
    ),
    rf"It adds to a proliferation score of (?P<genes>\d+) measured genes, with which it correlates (?P<r>{NUMBER}): "
    rf"beside it, the hazard ratio per SD is (?P<value>{NUMBER}) \((?P<low>{NUMBER}) to (?P<high>{NUMBER})\), "
    r"p = (?P<p>\S+) \((?P<patients>\d+) patients, (?P<events>\d+) events\)": some(
        f"FROM proliferation_tests WHERE {{own}} AND {ROUNDS.replace('(value', '(hazard_ratio')} AND "
        f"{near('correlation', 'r')} AND abs(p_value / {{p}} - 1) < 0.05 "
        "AND (patients, events) = ({patients}, {events}) AND {genes} IN (SELECT genes FROM proliferation_tests)"
    ),
    r"We also examined (?P<count>\d+) other signatures?, .*": "(SELECT count(*) - 1 = {count} FROM signatures)",
    r"Of the (?P<all>\d+) features, the 20 with the most weight are drawn": some(
        "FROM signatures WHERE {own} AND n_features = {all} AND n_features > 20"
    ),
    r"Each of (?P<count>\d+) sets of patients has its own curves.*": (
        "(SELECT count(DISTINCT (cohort, subset)) = {count} FROM roc_curves WHERE {own} AND NOT apparent)"
    ),
    "Each ends when fewer than 5 patients are left": "true",  # test_figures.py checks the curves for it.
}

ESTIMATE = "printf('%.2f (%.2f to %.2f)', {}, {}, {})"
KIND = "CASE subset WHEN 'test' THEN 'test split' WHEN 'train' THEN 'training' ELSE subset END"
HALFWAY = ", ".join(
    f"coalesce(printf('%.1f', list_avg([min(time_years) FILTER ({column} <= 0.5 + 1e-9), "
    f"min(time_years) FILTER ({column} < 0.5 - 1e-9)])), 'NR')"
    for column in ("estimate", "low", "high")
)

# For each table, a query for the cells that hold a number: the heading or row that they stand under, the column, and
# the value. A p-value is given as a number.
TABLES = {
    "Characteristics of the patients": f"""
        WITH patients AS (SELECT cohort || ', ' || {KIND} AS whom, * FROM splits JOIN samples USING (cohort, sample))
        SELECT 'Analysed', whom, count(*)::TEXT FROM patients GROUP BY whom
        UNION ALL SELECT 'Events', whom, printf('%d (%.0f%%)', sum(event)::INT, 100 * avg(event)) FROM patients
            WHERE EXISTS (FROM signatures WHERE task = 'survival') GROUP BY whom
        UNION ALL SELECT
            coalesce(level, if(variable = 'age', 'age, years', replace(variable, 'follow-up', 'Follow-up, years'))),
            cohort || ', ' || {KIND},
            if(level IS NULL, printf('%.3g (%.3g to %.3g)', median, lower_quartile, upper_quartile),
                printf('%d (%.0f%%)', patients, 100 * share))
        FROM baseline_characteristics WHERE variable NOT IN ('patients', 'events')
    """,
    "From measured samples to analysed patients": """
        SELECT cohort, 'Samples', count(*)::TEXT FROM samples GROUP BY cohort
        UNION ALL SELECT cohort, 'Left out, and why', count(*) || ', for this signature: ' || any_value(reason)
        FROM exclusions WHERE signature = 'main' GROUP BY cohort
    """,
    "Univariable and multivariable Cox models": f"""
        WITH terms AS (
            SELECT printf('%s, %s (%d patients, %d events)/%s', cohort, {KIND}, u.patients, u.events, CASE
                WHEN covariate IS NULL THEN 'Score, per SD' WHEN level IS NULL THEN covariate || ', per year'
                ELSE printf('%s: %s against %s', covariate, level, reference) END) AS row, u, a
            FROM univariable_tests u JOIN adjusted_tests a USING (signature, cohort, subset, term)
            WHERE signature = 'main' AND model IN ('covariates', 'partial') AND a.p_value IS NOT NULL AND NOT u.apparent
        )
        SELECT row, 'Univariable HR (95% CI)', {ESTIMATE.format("u.hazard_ratio", "u.low", "u.high")} FROM terms
        UNION ALL SELECT row, 'p', u.p_value::TEXT FROM terms
        UNION ALL SELECT row, 'Multivariable HR (95% CI)',
            {ESTIMATE.format("a.hazard_ratio", "a.low", "a.high")} FROM terms
        UNION ALL SELECT row, 'p.1', a.p_value::TEXT FROM terms
    """,
    "Outcome by risk group": f"""
        WITH curves AS (
            SELECT printf('%s, %s/%s risk', cohort, {KIND}, upper(risk_group[1]) || risk_group[2:]) AS row, *
            FROM survival_curves WHERE signature = 'main' AND "grouping" = 'cutoff' AND NOT apparent
        ), horizons AS (SELECT DISTINCT horizon_years::INT AS year FROM validation_metrics WHERE year > 0)
        SELECT row, 'Events', sum(events) || '/' || max(at_risk) FROM curves GROUP BY row
        UNION ALL SELECT row, 'Median, years', printf('%s (%s to %s)', {HALFWAY}) FROM curves
            GROUP BY row HAVING min(low) <= 0.5
        UNION ALL SELECT row, printf('Event-free at %d year%s', year, if(year > 1, 's', '')),
            arg_max(printf('%.0f%%', 100 * estimate)
                || if(low < high, printf(' (%.0f to %.0f)', 100 * low, 100 * high), ''), time_years)
        FROM curves JOIN horizons ON time_years <= year GROUP BY row, year
    """,
    "The other signatures": f"""
        WITH others AS (FROM verdicts JOIN signatures USING (signature) WHERE position > 1 AND status = 'ok')
        SELECT signature, 'Features', n_features || ' expression features' FROM others
        UNION ALL SELECT signature, 'Harrell''s C (95% CI)', {ESTIMATE.format("value", "low", "high")} FROM others
        UNION ALL SELECT signature, 'Verdict', printf('%s %d warning%s', verdict, n, if(n > 1, 's', ''))
        FROM (SELECT *, len(string_split(warnings, chr(10))) AS n FROM others) WHERE n > 0
    """,
    "Calls at the locked cut-off": f"""
        SELECT cohort || ', ' || {KIND}, replace(upper(metric[1]) || metric[2:], 'Recall', 'Recall (sensitivity)'),
            {ESTIMATE.format("value", "low", "high")}
        FROM validation_metrics WHERE metric IN ('recall', 'specificity', 'precision', 'accuracy') AND NOT apparent
    """,
}

IN_FIGURES = " UNION ".join(
    f"SELECT {ESTIMATE.replace('.2f', f'.{digits}f').format(column, 'low', 'high')} FROM {table} "
    "WHERE signature = 'main'"
    for table, column, digits in [
        ("risk_groups", "hazard_ratio", 2),
        ("meta_analysis", "value", 2),
        ("meta_analysis_cohorts", "value", 2),
        ("(FROM validation_metrics WHERE metric LIKE 'cv%')", "value", 2),
        ("(FROM roc_areas WHERE model = 'score')", "auc", 2),
        ("added_value", "difference", 3),
        ("pooled_gains", "difference", 3),
    ]
)
