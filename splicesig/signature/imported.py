"""A published table of coefficients as a signature."""

from pathlib import Path

import numpy as np

from splicesig.errors import InputError
from splicesig.settings import Assay, FittedOn, Scale
from splicesig.signature.coefficients import read_coefficient_table
from splicesig.signature.file import Linear, Signature, Term
from splicesig.signature.transforms import GenePairs, Unlogged

MIN_COVERAGE = 0.5
"""A published signature cannot be found again among the genes that a cohort has, so it makes do with half."""


def read_coefficients(path: Path, assay: Assay, chosen: str | None = None) -> Signature:
    """From a table of features, or of gene pairs, and their coefficients. `chosen` names one of several signatures."""
    table = read_coefficient_table(path, chosen)
    names, coefficients = list(table.columns[:-1]), table["coefficient"].to_numpy()
    paired = len(names) == 2
    faults = {
        "the feature has no name": (table[names] == "").any(axis=1).to_numpy(),
        "the coefficient is missing": ~np.isfinite(coefficients),
        "this feature is listed twice": table.duplicated(names).to_numpy(),
        "a gene is paired with itself": paired & (table[names[0]] == table[names[-1]]).to_numpy(),
    }
    for cause, rows in faults.items():
        if rows.any():
            line = table.index[rows.argmax()]
            raise InputError(f"{path}, line {line} ({', '.join(table.loc[line, names])}): {cause}.")
    if not coefficients.any():
        raise InputError(f"{path}: has no coefficient other than 0.")
    # A LASSO's table often lists the features that it left out, which a cohort then need not measure.
    table = table[coefficients != 0].sort_values(names)
    transform = GenePairs(pairs=list(zip(table["first"], table["second"], strict=True))) if paired else None
    features = table["feature"] if transform is None else transform.features
    terms = [Term(feature=name, coefficient=b) for name, b in zip(features, table["coefficient"], strict=True)]
    model = Linear(scaling="none", min_coverage=MIN_COVERAGE, terms=terms)
    return Signature(recipe="imported", assay=assay, transform=transform, model=model)


def as_fitted(signature: Signature, fitted_on: FittedOn | None) -> Signature:
    """Imported coefficients, made to read values on the scale on which their authors fitted them."""
    model = signature.model
    assert isinstance(model, Linear)
    if signature.assay == "psi" and fitted_on == "log2":
        raise InputError("fitted_on: PSI is never logged. Give linear for PSI as it is, or z.")
    if fitted_on == "z":
        if signature.is_scale_free:
            raise InputError("fitted_on: gene pairs compare two genes within a sample, so they are not standardized.")
        terms = [term.model_copy(update={"mean": 0.0, "sd": 1.0}) for term in model.terms]
        return signature.model_copy(update={"model": model.model_copy(update={"scaling": "cohort", "terms": terms})})
    if fitted_on == "linear" and signature.assay == "expression" and not signature.is_scale_free:
        return signature.model_copy(update={"transform": Unlogged(genes=model.features)})
    return signature


def require_fitted_on(signature: Signature, cohort: str, scale: Scale | None) -> None:
    """For coefficients of unstated scale, which could be meant for the file's values or for their logarithms."""
    if signature.assay == "expression" and not signature.is_scale_free and scale != "log":
        raise InputError(
            f"The expression of {cohort} is turned into logarithms, and the coefficients do not say which values they "
            "were fitted on. Beside `coefficients`, add `fitted_on: linear` for unlogged values such as FPKM, "
            "`fitted_on: log2` for their logarithms, or `fitted_on: z` for z-scores."
        )
