"""One entry under `cohorts:`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, NonNegativeFloat, Tag, model_validator

from splicesig.settings import Assay, InputPath, Scale, Settings, as_list
from splicesig.study.clinical import Clinical, Endpoint, Value
from splicesig.study.sequencing import Reads, Rmats

PsiSource = Annotated[
    Annotated[InputPath, Tag("[file]")] | Annotated[Rmats, Tag("[rmats]")],
    Discriminator(lambda given: "[rmats]" if isinstance(given, dict | Rmats) else "[file]"),
]


class Cohort(Settings):
    role: Literal["discovery", "validation"]
    endpoint: str | None = None
    clinical: Clinical
    secondary_endpoints: dict[str, Endpoint] = Field(default_factory=dict)
    keep: dict[str, Annotated[list[Value], BeforeValidator(as_list)]] = Field(default_factory=dict)

    psi: PsiSource | None = None
    feature_map: InputPath | None = None
    transcripts: InputPath | None = None
    reads: Reads | None = None
    min_tpm: NonNegativeFloat = 1.0

    expression: InputPath | None = None
    expression_scale: Scale | None = None
    probes: InputPath | None = None
    scaling: Literal["cohort", "training"] = "cohort"
    copy_number: InputPath | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        sources = [key for key in ("psi", "transcripts", "reads") if getattr(self, key) is not None]
        if len(sources) > 1:
            raise ValueError(f"give one source of PSI, not {' and '.join(sources)}")
        if not sources and self.expression is None:
            raise ValueError("needs psi, transcripts, reads or expression")
        if self.probes and not self.expression:
            raise ValueError("probes maps the rows of expression, which is not given")
        if self.expression_scale and not self.expression:
            raise ValueError("expression_scale describes expression, which is not given")
        return self

    @property
    def sequenced(self) -> bool:
        """Whether PSI is computed here, from transcript abundances."""
        return self.transcripts is not None or self.reads is not None

    def has(self, assay: Assay) -> bool:
        return self.sequenced or getattr(self, assay) is not None
