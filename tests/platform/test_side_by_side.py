"""Partitions that other processes take give the same results, and a lost helper loses nothing."""

import pickle
from dataclasses import dataclass, field, replace

import pytest

from splicesig.orchestration.graph import plan_study
from splicesig.resources.folder import Folders
from splicesig.resources.planning.listener import Listener
from splicesig.resources.planning.session import Session
from splicesig.resources.planning.side_by_side import compute
from splicesig.resources.storage.rows import gather
from tests.studies import add_cohort, write_study


@dataclass
class Helpers:
    """Threads of this process, to which tasks and outcomes go as they would to another."""

    count: int
    is_lost: bool = False
    taken: list = field(default_factory=list)

    def prepare(self, name):
        return [self.call] * self.count

    def call(self, work):
        self.taken.append(work)
        if self.is_lost:
            raise MemoryError
        return pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(work))()))


def computed(study, out, helpers):
    plan = plan_study(replace(Folders.of(study), results=study / out))
    wanted = plan.ancestors(node for node in plan.nodes if node.asset == "validation_metrics")
    order = list(compute(Session(plan, Listener(), helpers), wanted))
    assert sorted(order, key=str) == sorted(wanted, key=str)
    assert all(order.index(parent) < at for at, node in enumerate(order) for parent in plan.parents[node])
    results = list(filter(None, map(plan.stored, wanted)))
    return gather("risk_scores", results, []), plan.failures(), [each.path.name for each in results]


@pytest.mark.parametrize("is_lost", [False, True])
def test_results_and_failures_do_not_depend_on_who_computes_them(tmp_path, is_lost):
    study = write_study(tmp_path)
    for seed, name in enumerate(("east", "west"), 5):
        add_cohort(study, name, seed)
    (study / "west.psi.tsv").write_text("event\tP1\nx\tnonsense\n")
    alone, helpers = computed(study, "alone", Helpers(0)), Helpers(2, is_lost)
    assert len(alone[0]) == 360 and [row["cohort"] for row in alone[1]] == ["west"]
    assert computed(study, "helped", helpers) == alone
    assert helpers.taken
