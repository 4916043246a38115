"""The area under the ROC curve, with its standard error."""

import numpy as np
from scipy.stats import rankdata


def roc_auc(score: np.ndarray, positive: np.ndarray, patient: np.ndarray) -> tuple[float, float]:
    """Return the AUC and DeLong's error, in Obuchowski's (1997) form for several samples a patient.

    Both classes are needed.

    The error is NaN where a class has a single patient.
    """
    # scikit-learn gives the area, but not the placements from which its error comes.
    _, cluster = np.unique(patient, return_inverse=True)
    rank = rankdata(score)
    # A placement is the share of the other class that a sample is ranked correctly against.
    cases = (rank[positive] - rankdata(score[positive])) / (~positive).sum()
    controls = 1 - (rank[~positive] - rankdata(score[~positive])) / positive.sum()
    auc = float(cases.mean())
    patients, variance, influences = cluster.max() + 1, 0.0, []
    for placements, members in ((cases, cluster[positive]), (controls, cluster[~positive])):
        if (count := len(np.unique(members))) < 2:
            return auc, np.nan
        influences.append(np.bincount(members, placements - auc, patients) / len(placements))
        variance += count / (count - 1) * float(influences[-1] @ influences[-1])
    variance += 2 * patients / (patients - 1) * float(influences[0] @ influences[1])
    return auc, float(np.sqrt(max(variance, 0)))
