# The signatures that a study can name under `published`. Every value is the authors'; docs/reference/published.md has what is missing.
# `trained_on` gives each training series a pattern or range for its samples' accessions, where that is known.

coad-as-pfs:
  # Genes and directions are from the Results. Coordinates (GRCh38) and markers are from the authors' AC_ICAM_analysis.R,
  # at https://github.com/mitrofanova-lab/SpliceML, commit ddcbbdb.
  source: >-
    "Machine learning framework for mRNA alternative splicing analysis identifies a signature of progression in
    colorectal adenocarcinoma" (Scientific Reports, doi:10.1038/s41598-026-35903-w)
  caveat: The paper's text gives directions and no coefficients, so this is not the authors' own score.
  settings: {genes: coad-as-pfs.tsv, assay: psi}
  trained_on:
    # The half that trained it is not published. These are the tissue source sites of COAD in the TCGA-CDR.
    TCGA-COAD: TCGA-(3L|4N|4T|5M|A6|AA|AD|AM|AU|AY|AZ|CA|CK|CM|D5|DM|F4|G4|NH|QG|QL|RU|SS|T9|WS)-.*
  markers:
    expression: [RUNX1, MMP2, TP53, VEGFA, CXCL12, CXCR4, MMP7, MMP9, CDX2, EGFR, SOX9, ERBB2, MYC, CDH1, BCL2, CD44,
                 SMAD4, EPHA2, FOXM1]
    copy_number: [TP53, TGFBR2, SOX9, SMAD4, PTEN, PIK3CA, NRAS, KRAS, IDH2, IDH1, FBXW7, ERBB2, CTNNB1, CDK12, BRCA2,
                  BRCA1, APC, AKT1]

liu2017:
  # Table 2.
  source: Liu et al. (2017)
  caveat: >-
    The paper's text does not name the regulators' targets, so this is the authors' own score only if the network has
    theirs, from HTRIdb.
  settings: {coefficients: liu2017.tsv, assay: expression, fitted_on: log2}
  needs_network: true
  trained_on:
    GSE39582: [971957, 972522]
    GSE40967: null  # Holds GSE39582.

chen2018:
  # Table 1, and the cut-off from the Results.
  source: Chen et al. (2018)
  settings: {coefficients: chen2018.tsv, assay: expression, cutoff: 1.168}
  trained_on:
    GSE14333: [358341, 358630]
    GSE17538: [437093, 437324]
    GSE38832: null
    GSE40967: null
    # Parts of those, which the paper left out as duplicates.
    GSE17536: null
    GSE17537: null
    GSE39582: [971957, 972522]
