import pytest

from splicesig.errors import InputError
from splicesig.study.load import load_study
from tests.io.files import STUDY, write


@pytest.mark.parametrize(
    "text",
    [
        STUDY,
        "\N{BYTE ORDER MARK}" + STUDY.replace("\n", "\r\n"),
        "---\n" + STUDY.replace("\n", "  # A remark\n\n"),
        STUDY.replace(" ", "\N{NO-BREAK SPACE}"),
        STUDY.encode("utf-16"),
    ],
    ids=["clean", "notepad", "remarks", "from a web page", "utf-16"],
)
def test_names_stay_as_typed_however_the_file_was_saved(tmp_path, text):
    study = load_study(write(tmp_path / "study.yaml", text))
    cohort = study.cohorts["007"]
    assert study.endpoint == "overall survival" and cohort.psi == tmp_path / "psi.tsv"
    clinical = cohort.clinical
    assert [clinical.id, clinical.time, clinical.event, clinical.event_value] == ["no", "2020-01-01", "1:30", "yes"]
    assert cohort.keep == {"batch": ["010", "true"]}


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("    psi", "\tpsi"), "line 5: .*spaces, not tabs"),
        (STUDY + "endpoint: relapse\n", "line 8: 'endpoint' is given twice"),
        (STUDY.replace("role", "rol"), "Did you mean 'role'"),
        (STUDY.replace("psi.tsv", "~nobody-has-this-name/psi.tsv"), "psi.*unknown user"),
        (STUDY + "seed: !!int many\n", "does not fit the tag"),
        (STUDY + "seed: !!python/object/apply:os.getpid []\n", "line 8: could not determine a constructor"),
        (STUDY + "    preset: OS\n", "It goes under a cohort's `clinical`"),
        (STUDY + "    covariates: [age]\n", "It goes at the top level"),
        (STUDY + "seed: 1\n  split: {}\n", "line 9: .*indent"),
        (STUDY + "signatures: {a: lasso}\n", "as in `{recipe: lasso}`"),
        (STUDY + "horizons: 5\n", r"as in `\[5\]`"),
        (STUDY + ALIASES, "100,000 values at most"),
        (STUDY + "#" * (1 << 20), "1 MB at most"),
        ("seed: " + "[" * 1000, "nested too deeply"),
    ],
    ids=range(14),
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"study\.yaml.*{message}"):
        load_study(write(tmp_path / "study.yaml", text))
