"""High risk is above the mean training score."""

from dataclasses import replace

import numpy as np

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register


@register("cutoff", "mean")
class Mean(Method):
    def run(self, draft: Draft, context: Context) -> Draft:
        return replace(draft, cutoff=float(np.mean(draft.scores)))

    def describe(self) -> str:
        return "Patients above the mean training score were classified as high-risk."
