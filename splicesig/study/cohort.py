"""One entry under `cohorts:`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, NonNegativeFloat, NonNegativeInt, Tag, model_validator

from splicesig.downloads.paths import accession_of, with_companions
from splicesig.settings import Assay, InputPath, Scale, Settings, as_list
from splicesig.study.clinical import Clinical, ClinicalInMatrix, Endpoint, Value
from splicesig.study.sequencing import Reads, Rmats

EventNames = Literal["source", "coordinates"]
PsiSource = Annotated[
    Annotated[InputPath, Tag("[file]")] | Annotated[Rmats, Tag("[rmats]")],
    Discriminator(lambda given: "[rmats]" if isinstance(given, dict | Rmats) else "[file]"),
]
Criteria = dict[str, Annotated[list[Value], BeforeValidator(as_list)]]
"""Values of clinical variables, or patterns for the names of samples."""
CelFiles = Annotated[list[InputPath], Field(min_length=1), BeforeValidator(as_list)]


class Cohort(Settings):
    role: Literal["discovery", "validation"]
    source: str | None = None
    """Where the data come from, as the Methods should say it."""
    endpoint: str | None = None
    clinical: Clinical
    secondary_endpoints: dict[str, Endpoint] = Field(default_factory=dict)
    keep: Criteria = Field(default_factory=dict)
    drop: Criteria = Field(default_factory=dict)
    replicates: bool = False
    """Whether any of a patient's samples will do."""
    feature_column: str | None = None
    """The column that names the rows of the expression matrix, or else of the PSI matrix."""

    psi: PsiSource | None = None
    feature_map: InputPath | None = None
    transcripts: InputPath | None = None
    reads: Reads | None = None
    min_tpm: NonNegativeFloat = 1.0
    junctions: InputPath | None = None
    min_reads: NonNegativeInt = 10
    multi_mapping: bool = False
    gene_structure: InputPath | None = None
    chain: InputPath | None = None
    event_names: EventNames | None = None

    expression: InputPath | None = None
    expression_scale: Scale | None = None
    cel: CelFiles | None = None
    cdf: InputPath | None = None
    probes: InputPath | None = None
    scaling: Literal["cohort", "training"] = "cohort"
    reference: InputPath | None = None
    copy_number: InputPath | None = None

    _brings_its_probes = model_validator(mode="before")(with_companions)

    @model_validator(mode="after")
    def _names_its_samples_in_one_way(self) -> Self:
        junctions, expression = accession_of(self.junctions), accession_of(self.expression)
        if junctions and expression and (junctions.scheme, expression.scheme) == ("recount3", "geo"):
            raise ValueError(f"recount3 and GEO give a sample different names, so set `expression: {junctions}`")
        return self

    @model_validator(mode="after")
    def _knows_a_single_table(self) -> Self:
        if self.clinical.file in (self.psi, self.expression):
            both = ClinicalInMatrix.model_construct(self.clinical.model_fields_set, **dict(self.clinical))
            object.__setattr__(self, "clinical", both)  # Settings are frozen once they are valid.
        return self

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [key for key in ("psi", "transcripts", "reads", "junctions") if getattr(self, key) is not None]
        if len(sources) > 1:
            raise ValueError(f"give one source of PSI, not {' and '.join(sources)}")
        if self.cel and self.expression:
            raise ValueError("give one source of expression, not expression and cel")
        if bool(self.cel) != bool(self.cdf):
            raise ValueError("cel and cdf go together: the arrays' CEL files, and their chip's CDF")
        if not sources and not self.supplies_expression:
            raise ValueError("needs psi, junctions, transcripts, reads, expression or cel")
        if self.probes and not self.supplies_expression:
            raise ValueError("probes maps the rows of expression, which is not given")
        if self.expression_scale and not self.expression:
            raise ValueError("expression_scale describes expression, which is not given")
        return self

    @model_validator(mode="after")
    def _has_what_its_settings_act_on(self) -> Self:
        is_file = isinstance(self.psi, Path)
        if self.reference and (self.role == "discovery" or "scaling" in self.model_fields_set):
            raise ValueError("reference sets the scale of a validation cohort, in place of scaling")
        if self.feature_column and not (self.expression or is_file):
            raise ValueError("feature_column names a column of a matrix under expression or psi, which is not given")
        if self.multi_mapping and not self.junctions:
            raise ValueError("multi_mapping acts on junctions, which is not given")
        if self.min_reads != type(self).model_fields["min_reads"].default and not (self.junctions or is_file):
            raise ValueError(
                "min_reads acts on junctions and on tables that count reads. For rMATS files it goes under psi"
            )
        if (self.gene_structure or self.event_names) and not is_file:
            raise ValueError("gene_structure and event_names act on a file under psi, which is not given")
        if self.chain and not self.has("psi"):
            raise ValueError("chain moves splicing events, and this cohort has none")
        if self.event_names == "source" and (self.gene_structure or self.chain):
            raise ValueError("gene_structure and chain rename events, which `event_names: source` forbids")
        return self

    @property
    def data(self) -> list[tuple[str, object]]:
        """Each kind of data that it has, as a manuscript names it, with each file or folder of it."""
        kinds: dict[str, Sequence[object]] = {
            "PSI values": [self.psi],
            "junction counts": [self.junctions],
            "transcript abundances": [self.transcripts],
            "reads": [self.reads],
            "expression values": [self.expression],
            "arrays": self.cel or [],
            "probes' genes": [self.probes],
            "copy numbers": [self.copy_number],
            "clinical data": [self.clinical.file],
        }
        return [(kind, source) for kind, sources in kinds.items() for source in sources if source]

    @property
    def quantified(self) -> bool:
        """Whether it has transcript abundances, which give both PSI and expression."""
        return self.transcripts is not None or self.reads is not None

    @property
    def sequenced(self) -> bool:
        """Whether PSI is computed here, for the events of the study's annotation."""
        return self.quantified or self.junctions is not None

    @property
    def supplies_expression(self) -> bool:
        """Whether expression comes from a matrix or arrays, and not from transcripts."""
        return self.expression is not None or self.cel is not None

    def has(self, assay: Assay) -> bool:
        if assay == "psi":
            return self.sequenced or self.psi is not None
        return self.quantified or self.supplies_expression
