"""The asset that lists the ids in each cohort's clinical table."""

import hashlib

import pandas as pd

from splicesig.assets.definition import Partition, asset
from splicesig.io.clinical.read import clinical_ids
from splicesig.resources.planning.plan import Expanded
from splicesig.resources.result import Result
from splicesig.resources.step import Step


def _ids(at: Partition) -> Expanded[list[str]]:
    """Return only the clinical table's ids as the settings, so that a corrected follow-up time rereads no matrix."""
    ids = sorted(clinical_ids(at.source.clinical))
    return Expanded(ids, {"clinical_ids": hashlib.sha256("\n".join(ids).encode()).hexdigest()})


@asset(by="cohort", group_name="patients", settings=_ids, files=lambda at: at.source.clinical)
def cohorts(step: Step, named: Expanded[list[str]]) -> Result:
    """The ids in each cohort's clinical table, by which a matrix's samples are told from its features."""
    ids = pd.DataFrame({"id": named.value}, dtype=str)
    return Result(private={"ids": ids}, counts={"ids in the clinical table": len(ids)})


def ids_of(step: Step) -> list[str]:
    return list(step.read(cohorts).table("ids")["id"])
