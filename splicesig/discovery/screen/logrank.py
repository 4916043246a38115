"""A log-rank test at each feature's median in each cohort, combined over cohorts by Fisher and by maxP."""

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from splicesig.discovery.draft import Draft
from splicesig.discovery.method import Context, Method, register
from splicesig.discovery.moments import standardize
from splicesig.matrix import Matrix
from splicesig.population import strata_of
from splicesig.stats.forest.minimal_depth import on_common_clock
from splicesig.stats.median_logrank import combine_fisher, combine_max_p, median_logrank


@register("screen", "logrank")
class Logrank(Method):
    p: float = Field(0.05, ge=0, le=1)
    permutations: PositiveInt = 300

    def run(self, draft: Draft, context: Context) -> Draft:
        training, features, tests = draft.training, draft.features, {}
        candidates = draft.candidates
        for members in training.members:
            cohort, survival = str(training.cohort[members[0]]), training.survival.take(members)
            if not survival.events and training.survival.events:
                draft = draft.with_note(f"The cohort {cohort} has no events, and took no part in the screen.")
                continue
            own = Matrix(standardize(candidates.values[:, members]), features, candidates.samples[members])
            survival = on_common_clock(survival, strata_of(*(own[members] for own in training.stratifiers.values())))
            tests[cohort] = median_logrank(own, survival, self.permutations, context.rng)
        z, p = np.array([test.z for test in tests.values()]), np.array([test.p_value for test in tests.values()])
        fisher, max_p = combine_fisher(p), combine_max_p(p)

        # Strong features all reach the least p that the permutations allow, so z decides among them.
        order = np.lexsort((-abs(z.sum(axis=0)).round(9), fisher))[: np.isfinite(fisher).sum()]
        draft = draft.keep(features[order], "screen", "split by their median")
        for name, combined in {"Fisher's p": fisher, "maxP": max_p}.items() if len(p) > 1 else [("p", fisher)]:
            order = order[combined[order] < self.p * (1 - 1e-12)]
            draft = draft.keep(features[order], "screen", f"{name} below {self.p:g}", f"screen: {{p: {self.p:g}}}")
        if not context.diagnostics:
            return draft
        screen = {
            "feature": features,
            **dict.fromkeys(("coefficient", "std_error", "local_fdr", "ph_p_value"), np.nan),
            "p_value": np.maximum(fisher, max_p),
            "status": np.where(np.isnan(fisher), "constant", "ok"),
            "kept": features.isin(draft.features),
        }
        by_cohort = {
            "feature": np.tile(features, len(p)),
            "discovery_cohort": np.repeat(list(tests), len(features)),
            "z": z.ravel(),
            "p_value": p.ravel(),
            "fisher_p_value": np.tile(fisher, len(p)),
            "max_p_value": np.tile(max_p, len(p)),
        }
        return draft.with_tables(screen=pd.DataFrame(screen), cohort_screen=pd.DataFrame(by_cohort))

    def describe(self) -> str:
        return (
            f"Each was split at its median and given a log-rank test with {self.permutations:,} permutations, "
            "without covariates."
        )

    def account(self, draft: Draft) -> str:
        tested, training = draft.tables.get("cohort_screen"), draft.training
        is_combined = tested is not None and tested["discovery_cohort"].nunique() > 1
        combined = " by both Fisher's and the maxP combination of the cohorts' own tests" * is_combined
        clock = " Times were first put on a clock common to all strata." if training.stratified_by else ""
        return f"{self.describe()}{clock} Those with p < {self.p:g}{combined} were kept."
