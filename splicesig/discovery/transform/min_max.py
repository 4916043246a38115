"""Put every sample on a scale from 0 to 1, whatever its platform."""

from dataclasses import replace
from typing import ClassVar

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, Task, register
from splicesig.signature.min_max import MinMax


@register("transform", "min-max")
class ScaleSamples(Method):
    tasks: ClassVar[tuple[Task, ...]] = ("classification",)

    def run(self, draft: Draft, context: Context) -> Draft:
        if len(draft.features) < 3:
            return draft.with_note("Fewer than three features cannot be scaled within a sample, and were not.")
        return replace(draft, transform=MinMax(genes=draft.features.tolist()))

    def describe(self) -> str:
        return "Each sample was scaled from 0 at its lowest value to 1 at its highest, over the kept features."

    def account(self, draft: Draft) -> str:
        return self.describe() if draft.transform else ""
