"""Replace genes by the activity of their regulators, which a regulator's own mRNA often does not show."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, Task, register
from splicesig.errors import InputError, some
from splicesig.io.annotation.knowledge import read_network
from splicesig.io.names import spelt_as
from splicesig.settings import InputPath
from splicesig.signature.transforms import RegulatorActivity, gene_medians


def activity_of(edges: pd.DataFrame, medians: dict[str, float]) -> RegulatorActivity:
    """From a network's edges, of whose weights only the sign counts, and each target's median."""
    regulons: dict[str, dict] = {}
    signs = np.where(edges["weight"] < 0, -1, 1).tolist()
    for regulator, target, sign in zip(edges["source"], edges["target"], signs, strict=True):
        regulons.setdefault(regulator, {})[target] = sign
    return RegulatorActivity(regulons=regulons, medians=medians)


@register("transform", "regulon")
class Regulon(Method):
    tasks: ClassVar[tuple[Task, ...]] = ("survival", "classification")

    network: InputPath
    min_targets: PositiveInt = 5

    def run(self, draft: Draft, context: Context) -> Draft:
        edges = self._measured_edges(draft)
        targets = edges.assign(repressed=edges["weight"] < 0).groupby("source")["repressed"]
        regulators = targets.agg(targets="size", repressed="sum").rename_axis("regulator")
        regulators["kept"] = regulators["targets"] >= self.min_targets
        edges = edges[edges["source"].map(regulators["kept"])]

        activity = activity_of(edges, gene_medians(draft.training.matrix.reindex(np.unique(edges["target"]))))

        if context.diagnostics:
            draft = draft.with_tables(regulators=regulators.reset_index())
        step = f"regulators with at least {self.min_targets} targets"
        draft = draft.keep(activity.features, "transform", step, f"transform: {{min_targets: {self.min_targets}}}")
        return replace(draft, transform=activity)

    def _measured_edges(self, draft: Draft) -> pd.DataFrame:
        edges = read_network(self.network)
        edges["target"] = edges["target"].map(spelt_as(edges["target"], draft.features))
        edges = edges.groupby(["source", "target"], as_index=False)["weight"].mean()
        measured = edges["target"].isin(draft.features)
        if not measured.any():
            remedy = "set `assay: expression`" if draft.training.assay == "psi" else "map them with `probes`"
            raise InputError(
                f"{self.network}: no target is among the filtered features. Targets have names such as "
                f"{some(edges['target'].unique(), 3)}; features such as {some(draft.features, 3)}. "
                f"Use a network with the same names, or {remedy}."
            )
        return edges[measured].sort_values(["source", "target"])

    def describe(self) -> str:
        return (
            f"Each regulator with at least {self.min_targets} of these among its targets in {self.network.name} "
            "was given an activity: the sum over its targets of expression minus the gene's median, negated "
            "for repressed targets."
        )
