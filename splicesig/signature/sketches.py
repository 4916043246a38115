"""Recognising a training cohort under another name, from a signature file that lists no patient.

A sketch is the bitwise majority of its samples' hashes (Charikar's SimHash). Those of unrelated cohorts
agree in half their bits, and the more samples two cohorts share, the more bits agree.
"""

import hashlib
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from splicesig.matrix import Matrix
from splicesig.privacy import FEWEST_DESCRIBED
from splicesig.signature.file import Signature

ACCESSION = re.compile(
    r"(?<![A-Z0-9])(TCGA[-_.][A-Z0-9]{2}[-_.][A-Z0-9]{4}|TARGET[-_.]\d\d[-_.][A-Z0-9]{6,}|GSM\d{3,})", re.IGNORECASE
)
BITS = 512
MIN_AGREEMENT = 0.6
"""Unrelated cohorts reach this three times in a million; two that share half their samples nearly always do."""
DISTINCT_INPUTS = 5
"""With fewer inputs, strangers can have the same values, so a sample's name is hashed with them."""


def accession_of(name: str) -> str | None:
    """The TCGA or TARGET patient or GEO sample within an id, in one spelling."""
    return re.sub(r"[_.]", "-", found[0].upper()) if (found := ACCESSION.search(name)) else None


def sketches_of(samples: pd.Index, cohorts: Iterable[np.ndarray]) -> list[str]:
    """From the samples' names, and the positions of each cohort among them.

    A cohort of very few accessions gets none, since its sketch would be the hash of one of them, or nearly.
    """
    accessions = (_accessions(samples[members]) for members in cohorts)
    return [_majority(keys) for keys in accessions if len(keys) >= FEWEST_DESCRIBED]


def with_sketches(signature: Signature, samples: pd.Index, cohorts: Iterable[np.ndarray]) -> Signature:
    """With those of its training cohorts."""
    return signature.model_copy(update={"sketches": sketches_of(samples, cohorts) if signature.model else []})


def was_trained_on(signature: Signature, cohort: Matrix) -> bool:
    """Whether these samples are, in large part, those of a training cohort."""
    return _agree(signature.sketches, _accessions(cohort.samples), _values(cohort.reindex(signature.inputs)))


def was_recalibrated_on(signature: Signature, cohort: str, samples: pd.Index) -> bool:
    """By the cohort's name, or by its accessions."""
    own = signature.recalibration
    return own is not None and (own.cohort == cohort or _agree(own.sketches, _accessions(samples)))


def _agree(sketches: Iterable[str], *ours: set[bytes]) -> bool:
    return any(
        1 - (int(_majority(keys), 16) ^ int(theirs, 16)).bit_count() / BITS >= MIN_AGREEMENT
        for theirs in sketches
        for keys in filter(None, ours)
    )


def _accessions(samples: pd.Index) -> set[bytes]:
    return {accession.encode() for accession in map(accession_of, map(str, samples)) if accession}


def _values(measured: Matrix) -> set[bytes]:
    """A file of version 1 also has a sketch of each cohort's exact values."""
    values = np.nan_to_num(measured.values.T.astype("<f4"), nan=-1)
    named = len(measured.features) < DISTINCT_INPUTS
    names = (str(name).encode() if named else b"" for name in measured.samples)
    return {row.tobytes() + name for row, name in zip(values, names, strict=True)}


def _majority(keys: set[bytes]) -> str:
    # An odd number of them, so that no bit is tied.
    hashes = sorted(hashlib.sha512(key).digest() for key in keys)[1 - len(keys) % 2 :]
    bits = np.unpackbits(np.frombuffer(b"".join(hashes), np.uint8)).reshape(-1, BITS)
    return np.packbits(bits.mean(axis=0) > 0.5).tobytes().hex()
