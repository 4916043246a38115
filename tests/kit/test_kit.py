"""Python, R and the page in Chromium give one answer."""

import subprocess
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import splicesig
from splicesig.discovery.adopt import adopt
from splicesig.discovery.recipe import RECIPES, recipe_names
from splicesig.errors import InputError
from splicesig.io.names import MATCH
from splicesig.kit.card import Stated
from splicesig.kit.kit import kit_files
from splicesig.signature.imported import as_fitted, read_coefficients
from splicesig.signature.own_scale import frozen
from splicesig.signature.risk import Bend
from splicesig.signature.signed_mean import signed_mean
from splicesig.validation.recalibration import recalibrated
from tests.kit.made import HORIZONS, frame_of, made, new_patients

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SURVIVAL = [name for name in recipe_names() if "classification" not in (RECIPES / f"{name}.yaml").read_text()]
NUMBERS = ["score", "risk_1y", "risk_3y", "percentile", "coverage"]
FIXTURE = Path(__file__).parents[1] / "signature/version-2.json"


def write_kit(signature, folder):
    for name, text in kit_files(signature, None, Stated()).items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def in_r(rscript, folder, x, clinical=None, read="check.names = FALSE"):
    x.to_csv(folder / "x.csv")
    code = f'source("score.R"); x <- read.csv("x.csv", row.names = 1, {read}); clinical <- NULL; '
    if clinical is not None:
        clinical.iloc[::-1].to_csv(folder / "c.csv")
        code += 'clinical <- read.csv("c.csv", row.names = 1); '
    code += "write.csv(score_samples(x, clinical), row.names = FALSE)"
    ran = subprocess.run([rscript, "-e", code], cwd=folder, capture_output=True, text=True, timeout=60)
    return pd.read_csv(StringIO(ran.stdout), index_col="sample") if ran.returncode == 0 else ran.stderr


def on_page(page, values, covariates=None):
    """The figures that are shown; none where there is no score."""
    page.fill("#values", values if isinstance(values, str) else values.to_csv(sep="\t", header=False))
    if covariates is not None:
        page.get_by_label("age (years)").fill(str(covariates["age"]))
        page.get_by_label("stage", exact=True).select_option(covariates["stage"])
    page.evaluate("document.querySelector('form').requestSubmit()")
    cells = "Object.fromEntries([...document.querySelectorAll('[data-value]')].map(c => [c.id, +c.dataset.value]))"
    return page.evaluate(cells) if page.is_visible("#result") else {}


def assert_all_agree(signature, x, clinical, folder, page, rscript):
    write_kit(signature, folder)
    page.goto((folder / "calculator.html").as_uri())
    for covariates in (None, clinical) if clinical is not None else (None,):
        ours = splicesig.score(signature, x, covariates, scaling="training")
        theirs, columns = in_r(rscript, folder, x, covariates), [name for name in NUMBERS if name in ours]
        assert 2 < ours["score"].notna().sum() < len(x)
        np.testing.assert_allclose(theirs[columns], ours[columns], atol=1e-6, rtol=0)
        for name in ("risk_group", "drivers"):
            assert list(theirs[name].fillna("")) == list(ours[name].fillna(""))
        for sample in x.index[:: 1 if covariates is None else 4]:
            shown = on_page(page, x.loc[sample], None if covariates is None else covariates.loc[sample])
            expected = ours.loc[sample, columns].dropna().to_dict() if pd.notna(ours.loc[sample, "score"]) else {}
            assert shown == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("recipe", SURVIVAL)
def test_every_recipe_with_gaps_a_reference_and_covariates(recipe, tmp_path, page, rscript):
    signature, _, data = made(tmp_path, recipe)
    x, clinical = new_patients(data)
    if not signature.is_scale_free:
        reference = data.held_out.matrix.take(data.held_out.matrix.features != signature.inputs[-1])
        signature = frozen(signature, reference if len(signature.features) > 12 else data.held_out.matrix, "ours")
        score = splicesig.score(signature, frame_of(data.held_out.matrix))["score"]
        signature = recalibrated(
            signature, "ours", score, data.held_out.survival, data.held_out.covariates, HORIZONS, False
        )
        x.iloc[1] += 30  # Far from any platform.
        x.iloc[2] -= 1.5  # As in another unit.
    assert_all_agree(signature, x, clinical, tmp_path, page, rscript)


def test_psi_and_a_signed_mean(tmp_path, page, rscript):
    signature, _, data = made(tmp_path, assay="psi")
    x, clinical = new_patients(data)
    assert_all_agree(signature, x, clinical, tmp_path, page, rscript)
    listed = signed_mean({name: (-1) ** at for at, name in enumerate(x.columns[:8])}, "psi")
    assert_all_agree(frozen(listed, data.held_out.matrix, "ours"), x, None, tmp_path, page, rscript)


def test_a_covariate_that_bends_and_coefficients_of_unlogged_values(tmp_path, page, rscript):
    signature, _, data = made(tmp_path, "top")
    x, clinical = new_patients(data)
    bends = [Bend(above=55, coefficient=0.05), Bend(above=68, coefficient=-0.08)]
    covariates = [own.model_copy(update={"bends": bends * (not own.levels)}) for own in signature.combined.covariates]
    bent = signature.model_copy(update={"combined": signature.combined.model_copy(update={"covariates": covariates})})
    risks = [splicesig.score(each, x, clinical, scaling="training")["risk_3y"].dropna() for each in (signature, bent)]
    assert not np.allclose(*risks)
    assert_all_agree(bent, x, clinical, tmp_path, page, rscript)
    (tmp_path / "weights.csv").write_text("gene,coef\n" + "".join(f"{gene},0.001\n" for gene in x.columns[:4]))
    unlogged = as_fitted(read_coefficients(tmp_path / "weights.csv", "expression"), "linear")
    assert_all_agree(adopt(unlogged, data.training, {"method": "median"}), x, None, tmp_path, page, rscript)


def with_names(*names):
    signature = splicesig.load_signature(FIXTURE)
    terms = [term.model_copy(update={"feature": name}) for term, name in zip(signature.model.terms, names, strict=True)]
    return signature.model_copy(update={"model": signature.model.model_copy(update={"terms": terms}), "name": names[0]})


MARKUP = '</script><img src=x onerror="document.title=1">'
CODE = '"); stop("run"); #\\ `é\U0001f600'


def test_names_stay_text_in_r_and_in_the_page(tmp_path, page, rscript):
    signature = with_names(MARKUP, CODE, "GENE;SE:chr1:10-20:30-40:-")
    x = pd.DataFrame([[0.9, 0.1, 0.6]], ["P1"], signature.features)
    expected = splicesig.score(signature, x).iloc[0]
    write_kit(signature, tmp_path)
    assert (tmp_path / "score.R").read_text().isascii()
    assert in_r(rscript, tmp_path, x, read='encoding = "UTF-8", check.names = FALSE')["score"].item() == pytest.approx(
        expected["score"]
    )
    for name in ("model-card.html", "calculator.html"):
        page.goto((tmp_path / name).as_uri())
        assert MARKUP in page.inner_text("h1") and not page.query_selector("img")
    assert on_page(page, x.iloc[0])["score"] == pytest.approx(expected["score"])
    assert MARKUP in page.inner_text("#drivers") and not page.query_selector("img")


def test_r_reads_its_own_spellings_and_refuses_what_it_cannot(tmp_path, rscript):
    signature = with_names("HLA-F", "7SK", "C")
    x = pd.DataFrame([[0.9, 0.1, 0.6]] * 3, ["P1", "P2", "P3"], signature.features)
    clinical = pd.DataFrame({"Age": [70, 70, 840], "stage": ["Stage IIB", "III", "I"]}, x.index)
    found = in_r(rscript, write_kit(signature, tmp_path), x, clinical, read="check.names = TRUE")
    np.testing.assert_allclose(found["risk_3y"], splicesig.score(signature, x, clinical)["risk_3y"])
    assert list(found["risk_3y"].notna()) == [True, False, False] and "Check its unit" in found["note"].iloc[2]
    by_id = (
        'x <- read.csv("x.csv"); clinical <- data.frame(who = c("P3", "P2", "P1"), age = 70, stage = c("II", "I", "I"))'
    )
    code = f'source("score.R"); {by_id}; cat(order(score_samples(x, clinical)$risk_3y)[3])'
    assert subprocess.run([rscript, "-e", code], cwd=tmp_path, capture_output=True, text=True).stdout == "3"
    assert "per cent" in in_r(rscript, tmp_path, 100 * x) and "features in rows" in in_r(rscript, tmp_path, x.T)


@pytest.fixture
def calculator(tmp_path, page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto((write_kit(splicesig.load_signature(FIXTURE), tmp_path) / "calculator.html").as_uri())
    return page


def test_the_page_reads_a_patient_however_they_are_pasted(calculator):
    expected = on_page(calculator, "A\t0.7\nB\t0.2\nC\t0.55")
    forms = [
        "feature,value\r\nA,0.7\r\n\r\nB,0.2\r\nC,0.55\r\nOTHER,x",
        '"event";"P1"\n"A";0,7\n"B";0,2\n"C";0,55',
        "Our patient\n\nsample\tc\tb\ta\nP1\t0.55\t0.2\t0.7",
        '"A","B","C"\n"P1",0.7,0.2,0.55',
        "A = 0.7\nB  .2\nC 5.5e-1",
        "P1\tP2\nA\t0.7\t0.1\nB\t0.2\t0.1\nC\t0.55\t0.1",
    ]
    assert expected and [form for form in forms if on_page(calculator, form) != expected] == []
    calculator.get_by_label("Sample").select_option("P2")
    assert float(calculator.inner_text("#score")) < 0 < expected["score"]


def test_the_page_names_the_cause_of_a_refusal(calculator):
    causes = {
        "A\t70\nB\t20\nC\t55": "A is 70. If these are per cent, divide them by 100",
        "A\t0.7%\nB\t0.2%\nC\t0.5%": "per cent",
        "A,0,7\nB,0,2\nC,0,55": "write decimals with a point",
        "feature,value\nA,0,7\nB,0,2\nC,0,55": "write decimals with a point",
        "A,B,C\n0,7,0,2,0,55": "write decimals with a point",
        "A\thigh\nB\t0.2\nC\t0.5": 'A is "high", which is not a number',
        "A\t0.7\nA\t0.2\nC\t0.5": "A is given more than once",
        "B\t0.2": "Too little of the signature",
        "X\t0.2": "None of the signature's features",
    }
    for text, cause in causes.items():
        assert on_page(calculator, text) == {} and cause in calculator.inner_text("#problem")


def test_the_page_works_by_keyboard_at_phone_width_and_asks_for_nothing(calculator, tmp_path):
    requests, keys = [], calculator.keyboard
    calculator.on("request", lambda request: requests.append(request.url))
    calculator.reload()
    (tmp_path / "patient.txt").write_bytes("A\t0.9\nC\t0.6\n".encode("utf-16"))
    calculator.set_input_files("#file", tmp_path / "patient.txt")
    calculator.wait_for_selector("#risk_3y")
    assert "ignoring age and stage" in calculator.inner_text("#basis")
    calculator.focus("#file")
    for key in ("Tab", "7", "0", "Tab", "ArrowDown", "ArrowDown", "Tab", "Enter"):
        keys.press(key)
    expected = splicesig.score(
        FIXTURE, pd.DataFrame({"A": [0.9], "C": [0.6]}), pd.DataFrame({"age": [70], "stage": ["II"]})
    )
    assert calculator.inner_text("#risk_3y") == f"{expected['risk_3y'].item():.0%}"
    assert f"falls to {1 - expected['risk_3y'].item():.0%} by 3 years" in calculator.get_attribute(
        "#curve", "aria-label"
    )
    assert calculator.evaluate("document.documentElement.scrollWidth") <= 340
    assert requests == [calculator.url]


def test_no_risk_is_shown_for_some_covariates_or_those_of_the_last_patient(calculator, tmp_path):
    assert "risk_3y" not in on_page(calculator, "A\t0.9\nC\t0.6", {"age": "", "stage": "II"})
    assert "No risk without age" in calculator.inner_text("#remarks")
    others = "".join(f"other{at}\t0.5\n" for at in range(20_000))
    (tmp_path / "next.txt").write_text(f"{others}A\t0.1\nC\t0.6\n")
    calculator.set_input_files("#file", tmp_path / "next.txt")
    calculator.wait_for_selector("#risk_3y")
    assert "ignoring age and stage" in calculator.inner_text("#basis") and calculator.input_value("#covariate-1") == ""


def test_a_missing_or_misspelt_feature_is_named_beside_the_result(tmp_path, page, rscript):
    write_kit(with_names("TP53", "MKI67", "ESR1"), tmp_path)
    page.goto((tmp_path / "calculator.html").as_uri())
    assert on_page(page, "TP53\t0.9\nMKI67\t0.2\nESR1\t0.6") and not page.is_visible("#missing")
    assert on_page(page, "gene\tvalue\nTP53\t0.9\nMK167\t0.2\nESR1\t0.6")
    assert "No value for 1 of 3 features: MKI67. Not recognised: MK167." in page.inner_text("#missing")
    assert not on_page(page, "MKI67\t0.2") and "TP53, ESR1" in page.inner_text("#missing")
    x = pd.DataFrame([[0.9, 0.2, 0.6], [0.9, np.nan, 0.6]], ["whole", "gap"], ["TP53", "MKI67", "ESR1"])
    notes = in_r(rscript, tmp_path, x)["note"].fillna("")
    assert "No value for 1 of 3 features: MKI67." in notes["gap"] and "No value" not in notes["whole"]


EVENTS = ["ENSG01.4;SE:chr1:10-20:30-40:-", "ENSG02.1;A5:chrX:5-9:7-9:+", "ENSG03.2;SE:chr2:1-2:3-4:+"]


@pytest.mark.parametrize(
    ("assay", "wanted", "given"),
    [
        ("expression", ["KDM4B", "HLA-F", "TP53"], ["TP53|7157", "JMJD2B", "hla.f"]),
        ("expression", ["JMJD2B", "ESR1", "SEPTIN9"], ["ENSG00000091831.24", "9-Sep", "KDM4B"]),
        ("expression", ["KDM4B", "ERBB2", "TP53"], ["JMJD2B", "KDM4B", "HER2", "NEU", "p53"]),
        ("psi", EVENTS, ["OTHER;SE:2:1-2:3-4:+", "ENSG01;SE:1:10-20:30-40:-", "ENSG02.7;A5:chrX:5-9:7-9:+"]),
    ],
)
def test_names_match_as_in_score(assay, wanted, given, tmp_path, page, rscript):
    signature = with_names(*wanted).model_copy(update={"assay": assay})
    values = np.linspace(0.3, 0.7, len(given))
    positions = MATCH[assay](wanted, given)
    assert (positions >= 0).sum() >= 2
    as_wanted = pd.DataFrame([np.where(positions >= 0, values[positions], np.nan)], ["P1"], wanted)
    expected = splicesig.score(signature, as_wanted, scaling="training")["score"].item()
    x = pd.DataFrame([values], ["P1"], given)
    page.goto((write_kit(signature, tmp_path) / "calculator.html").as_uri())
    assert on_page(page, x.iloc[0])["score"] == pytest.approx(expected)
    assert in_r(rscript, tmp_path, x)["score"].item() == pytest.approx(expected)


def test_a_newly_pasted_patient_has_no_covariates(calculator):
    on_page(calculator, "A\t0.9\nB\t0.2\nC\t0.6", {"age": 70, "stage": "II"})
    assert "the score, age and stage" in calculator.inner_text("#basis")
    on_page(calculator, "A\t0.4\nB\t0.2\nC\t0.6")
    assert "ignoring age and stage" in calculator.inner_text("#basis")
    assert calculator.input_value("#covariate-0") == calculator.input_value("#covariate-1") == ""
    calculator.reload()
    calculator.fill("#covariate-0", "70")
    calculator.fill("#values", "A\t0.9")
    assert calculator.input_value("#covariate-0") == "70"
    calculator.fill("#values", "A\t0.4")
    assert calculator.input_value("#covariate-0") == "", "even though nothing was calculated"


def test_an_age_outside_training_is_questioned_in_the_same_words(calculator, tmp_path, rscript):
    signature = splicesig.load_signature(FIXTURE)
    low, high = signature.combined.covariates[0].range
    x = pd.DataFrame([[0.7, 0.2, 0.55]] * 2, ["usual", "old"], list("ABC"))
    clinical = pd.DataFrame({"age": [high, high + 5], "stage": "II"}, x.index)
    doubt = f"age is {high + 5:g}, and in training about {low:g} to {high:g}."
    for table in (splicesig.score(signature, x, clinical), in_r(rscript, tmp_path, x, clinical)):
        assert table["risk_3y"].notna().all()
        assert [doubt in note for note in table["note"].fillna("")] == [False, True]
    assert "risk_3y" in on_page(calculator, x.loc["old"], clinical.loc["old"])
    assert doubt in calculator.inner_text("#remarks")


def test_a_score_without_weight_is_not_credited_with_the_risk(tmp_path, page):
    signature = splicesig.load_signature(FIXTURE)
    signature = signature.model_copy(
        update={"combined": signature.combined.model_copy(update={"score_coefficient": 0})}
    )
    page.goto((write_kit(signature, tmp_path) / "calculator.html").as_uri())
    risks = [on_page(page, f"A\t{a}\nB\t0.2\nC\t0.6", {"age": 70, "stage": "II"})["risk_3y"] for a in (0.4, 0.7)]
    assert risks[0] == risks[1] and "from age and stage alone" in page.inner_text("#basis")
    assert "from age and stage alone" in (tmp_path / "model-card.html").read_text()


def test_a_model_that_a_kit_cannot_hold_is_refused_by_name(tmp_path):
    x = pd.DataFrame(np.random.default_rng(0).random((40, 3)), columns=list("ABC"))
    steps = {"select": {"genes": ["A"]}, "fit": {"voters": ["logistic"]}}
    classifier = splicesig.SignatureModel("known-genes", steps).fit(x, x["A"] > 0.5).signature_
    with pytest.raises(InputError, match=r"a classifier \(recipe known-genes\)"):
        kit_files(classifier, None, Stated())
    with pytest.raises(InputError, match="--reference MATRIX"):
        kit_files(signed_mean({"A": 1}, "expression"), None, Stated())
