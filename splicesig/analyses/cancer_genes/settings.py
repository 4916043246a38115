"""The study file's key `biology: {cancer_genes}`."""

from splicesig.biology.settings import AnalysisSettings
from splicesig.settings import InputPath, Settings


class CancerGenes(AnalysisSettings):
    shorthand = "genes"

    genes: InputPath


class BiologyKeys(Settings):
    cancer_genes: CancerGenes | None = None
