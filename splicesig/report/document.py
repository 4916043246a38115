"""What the report and its supplement say, in order. The pages and the manuscript are both made from this."""

from dataclasses import dataclass

from splicesig.phrases import counted
from splicesig.report.analyses import study_blocks
from splicesig.report.blocks import Section
from splicesig.report.content import Content
from splicesig.report.methods.sections import methods, more_methods, references
from splicesig.report.rendering.numbering import REPORT, SUPPLEMENT, Numbering
from splicesig.report.sections import story, summary
from splicesig.report.sections.abstract import abstract
from splicesig.report.sections.availability import availability
from splicesig.report.sections.biology import biology
from splicesig.report.sections.checklists import checklist
from splicesig.report.sections.cox_tables import all_cox_terms
from splicesig.report.sections.group_table import many_groups
from splicesig.report.sections.limitations import limitations
from splicesig.report.sections.lists import list_of_figures, list_of_tables
from splicesig.report.sections.opening import opening
from splicesig.report.sections.patients import more_on_patients, patients
from splicesig.report.sections.provenance import provenance
from splicesig.report.sections.signature import signature


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    description: str | None
    pages: dict[str, list[Section]]
    numbering: Numbering

    @classmethod
    def of(cls, content: Content, as_paper: bool = False) -> "Document":
        """The report opens with three answers. `as_paper`, it opens with an abstract, and tells them as results."""
        numbering, how, more = Numbering(), methods(content), more_methods(content)
        data = availability(content)
        told = [
            summary.failures(content),
            abstract(content) if as_paper else opening(content),
            patients(content),
            story.the_signature(content),
            story.validation(content, as_paper),
            story.other_signatures(content),
            limitations(content),
        ]
        report = numbering.add(REPORT, [*told, how, data, references(how, data)])
        rest = [
            *(part(content) for part in (summary.verdicts, summary.held_out, summary.comparison, all_cox_terms)),
            many_groups(content),
            *study_blocks("before signatures", content),
            more_on_patients(content),
            *(signature(content, name) for name in content.signatures),
            *study_blocks("after signatures", content),
            biology(content),
            more,
        ]
        supplement = numbering.add(SUPPLEMENT, rest)
        remark = checklist("remark", content, numbering.targets)
        supplement += numbering.add(SUPPLEMENT, [remark, references(more, remark), provenance(content)])
        lists = numbering.add(SUPPLEMENT, [list_of_figures(supplement, numbering), list_of_tables(supplement)])
        failures = [part for part in report if part.anchor == "failures"]
        pages = {REPORT: report, SUPPLEMENT: [*failures, *lists, *supplement]}
        return cls(_title(content), _subtitle(content), content.study.description, pages, numbering)


def _title(content: Content) -> str:
    if (locked := content.signatures.get(content.primary)) is None:
        return "Signatures"
    assay = "Splicing" if locked.assay == "psi" else "Gene expression"
    kind, outcome = ("classifier", locked.label) if locked.label else ("signature", locked.endpoint)
    is_one = outcome and (locked.label or "; " not in outcome)  # Pooled cohorts may each have another endpoint.
    return f"{assay} {kind} of {outcome}" if is_one else f"Prognostic {assay.lower()} {kind}"


def _subtitle(content: Content) -> str:
    count = len(content.study.signatures)
    return f"{content.primary}" + f", the first of {counted(count, 'signature')}" * (count > 1)
