"""High risk is above the median training score."""

from dataclasses import replace

import numpy as np

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register


@register("cutoff", "median")
class Median(Method):
    def run(self, draft: Draft, context: Context) -> Draft:
        return replace(draft, cutoff=float(np.median(draft.scores)))

    def describe(self) -> str:
        return "Patients above the median training score were classified as high-risk."
