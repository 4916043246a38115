"""Genes whose expression follows cell division. In many cancers, most prognostic signatures measure little else."""

GENES = (
    *("ASPM", "AURKA", "AURKB", "BIRC5", "BUB1", "BUB1B", "CCNA2", "CCNB1", "CCNB2", "CCNE2", "CDC20", "CDC6"),
    *("CDK1", "CDKN3", "CENPA", "CENPE", "CENPF", "CEP55", "CKS2", "FEN1", "FOXM1", "KIF11", "KIF20A", "KIF2C"),
    *("KPNA2", "MAD2L1", "MCM2", "MCM4", "MCM6", "MELK", "MKI67", "NDC80", "NEK2", "NUSAP1", "PCNA", "PLK1"),
    *("PRC1", "PTTG1", "RFC4", "RRM2", "TOP2A", "TPX2", "TTK", "TYMS", "UBE2C", "ZWINT"),
)
"""Well-known genes of DNA replication and mitosis, chosen without any cohort's data."""
FEWEST = 3
"""The fewest of these genes that give a score. So few will do because they move together closely."""
