"""The works that the methods may cite. The report lists those that its text does cite."""

import re

JOURNALS = {
    "Aalen and Johansen 1978": "Scandinavian Journal of Statistics",
    "Afshar and Usefi 2021": "Scientific Reports",
    "Alamancos et al. 2015": "RNA",
    "Benjamini and Hochberg 1995": "Journal of the Royal Statistical Society, Series B",
    "Blanche et al. 2013": "Statistics in Medicine",
    "Bray et al. 2016": "Nature Biotechnology",
    "Breiman 2001": "Machine Learning",
    "Chawla et al. 2002": "Journal of Artificial Intelligence Research",
    "Cho et al. 2009": "Journal of Statistical Software",
    "Cox 1972": "Journal of the Royal Statistical Society, Series B",
    "DeLong et al. 1988": "Biometrics",
    "Efron 1977": "Journal of the American Statistical Association",
    "Efron 2004": "Journal of the American Statistical Association",
    "Fang et al. 2023": "Bioinformatics",
    "Graf et al. 1999": "Statistics in Medicine",
    "Grambsch and Therneau 1994": "Biometrika",
    "Harrell et al. 1982": "JAMA",
    "Heagerty et al. 2000": "Biometrics",
    "Holm 1979": "Scandinavian Journal of Statistics",
    "Ishwaran et al. 2010": "Journal of the American Statistical Association",
    "Kaplan and Meier 1958": "Journal of the American Statistical Association",
    "Kursa and Rudnicki 2010": "Journal of Statistical Software",
    "Phipson and Smyth 2010": "Statistical Applications in Genetics and Molecular Biology",
    "Shen et al. 2014": "Proceedings of the National Academy of Sciences",
    "Subramanian et al. 2005": "Proceedings of the National Academy of Sciences",
    "Tibshirani 1997": "Statistics in Medicine",
    "Uno et al. 2011": "Statistics in Medicine",
    "Vickers and Elkin 2006": "Medical Decision Making",
    "Viechtbauer 2005": "Journal of Educational and Behavioral Statistics",
    "Wilson 1927": "Journal of the American Statistical Association",
}


def cited_in(text: str) -> list[str]:
    """Authors, year and journal of each known work that the text names, in alphabetical order."""
    found = (work for work in JOURNALS if re.search(rf"\b{re.escape(work)}\b", text))
    return [f"{work[:-5]} ({work[-4:]}), {JOURNALS[work]}." for work in found]
