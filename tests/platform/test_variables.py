import pytest

from splicesig.errors import InputError
from splicesig.study.load import load_study
from splicesig.study.variable import label_of, unit_of
from tests.studies import write_study


def test_a_covariate_has_the_label_and_unit_that_the_study_gives(tmp_path):
    write_study(tmp_path, covariates=["size"], variables={"size": {"label": "Tumour size", "unit": "mm"}})
    variables = load_study(tmp_path / "study.yaml").variables
    assert [(label_of(name, variables), unit_of(name, variables)) for name in ("size", "age", "sex")] == [
        ("Tumour size", "mm"),
        ("age", "years"),
        ("sex", None),
    ]


@pytest.mark.parametrize(
    ("variables", "cause"),
    [({"sise": {"unit": "mm"}}, "Did you mean 'size'"), ({"age": {"unit": "months"}}, "always shown in years")],
)
def test_a_label_that_would_be_ignored_is_refused(tmp_path, variables, cause):
    write_study(tmp_path, covariates=["size"], variables=variables)
    with pytest.raises(InputError, match=cause):
        load_study(tmp_path / "study.yaml")
