"""Published coefficients that weigh the activity of regulators, whose targets come from a network."""

from collections.abc import Callable, Iterable
from pathlib import Path

from splicesig.discovery.training import TrainingSet
from splicesig.discovery.transform.regulon import activity_of
from splicesig.errors import InputError, some
from splicesig.io.annotation.knowledge import read_network
from splicesig.io.names import one_spelling, spelt_as
from splicesig.phrases import listed
from splicesig.signature.file import Linear, Signature
from splicesig.signature.transforms import gene_medians


def on_regulators(signature: Signature, network: Path, training: Callable[[Iterable[str]], TrainingSet]) -> Signature:
    """With each feature read as a regulator. `training` gives the patients for these genes, who supply the medians."""
    if signature.transform is not None:
        raise InputError(f"{network}: a network gives regulators their targets, and these coefficients are for pairs.")
    model = signature.model
    assert isinstance(model, Linear)
    edges = read_network(network)
    edges["source"] = edges["source"].map(spelt_as(edges["source"], signature.features))
    edges["target"] = edges["target"].map(one_spelling(edges["target"]))
    edges = edges.sort_values(["source", "target"])
    edges = edges[edges["source"].isin(signature.features)]
    medians = gene_medians(training(edges["target"].unique()).matrix) if len(edges) else {}
    activity = activity_of(edges[edges["target"].isin(medians)], medians)

    terms = [term for term in model.terms if term.feature in activity.regulons]
    absent = [name for name in signature.features if name not in activity.regulons]
    share = sum(abs(term.coefficient) for term in terms) / sum(abs(term.coefficient) for term in model.terms)
    if share < model.min_coverage:
        raise InputError(
            f"{network}: has no target that the discovery cohorts measure for {some(absent, 10)}. That leaves "
            f"{share:.0%} of the absolute weight, and a score needs {model.min_coverage:.0%}."
        )
    note = f"For want of a measured target in the network, the score leaves out {listed(absent)}." if absent else None
    model = model.model_copy(update={"terms": terms})
    return signature.model_copy(update={"transform": activity, "model": model, "note": note})
