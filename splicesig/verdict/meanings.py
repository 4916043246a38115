"""The meaning of each verdict. This module imports nothing, so that a model card is quick to write."""

MEANINGS = {
    "validated": "the 95% interval in external cohorts lies above chance, after any correction for multiple tests",
    "inconsistent": "one external cohort clearly supports it, and in another it clearly points the wrong way",
    "not confirmed": "there is internal evidence, but the external cohorts do not bear it out",
    "internal evidence only": "resampling or the test split supports it, and no external cohort has tested it",
    "no evidence": "it was tested, and was not shown to rank patients better than chance",
    "not tested": "nothing has tested it against chance",
    "no signature": "no feature survived discovery",
}
"""Each verdict, with what it takes."""
