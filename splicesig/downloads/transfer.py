"""Downloading one file with pooch: through any mirror, with retries, within a limit, and checked before it is kept.

A request holds the file's address and nothing else of the study.
"""

import logging
import os
import re
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import pooch
import requests

from splicesig.downloads.accession import Remote
from splicesig.downloads.integrity import CutShort, Unfit, check_file
from splicesig.errors import InputError

Progress = Callable[[int, int], object]
"""A function to call with the bytes that have come, and those that are expected or else 0."""

RETRIES = 4
"""Pooch pauses for a second longer before each."""
TIMEOUT_SECONDS = 60
LONGEST_WAIT_SECONDS = 120
"""A service that asks for a longer pause than this is not waited for."""
DEFAULT_LIMIT_GB = 20.0
_CHUNK_BYTES = 1 << 20
_ABSENT = (403, 404, 410)
"""A storage bucket answers 403 for a file that it lacks."""
_BUSY = (408, 429, 500, 502, 503, 504)

pooch.get_logger().setLevel(logging.WARNING)


class Failure(Exception):
    """A download has failed for good. The message says why."""


class Absent(Failure):
    """The service has no such file."""


class _Passing(ValueError):
    """A fault that another try may not meet. Pooch tries again after a ValueError."""


def mirror() -> str:
    """Return the base address of the institute's mirror, or "" if there is none."""
    base = os.environ.get("SPLICESIG_MIRROR", "").strip().rstrip("/")
    if base and not re.fullmatch(r"https?://[^/\s?#]+[^\s?#]*", base):
        raise InputError("SPLICESIG_MIRROR must be an address, such as https://mirror.example.org/public.")
    return base


def _routed(address: str) -> str:
    return f"{base}/{address.removeprefix('https://')}" if (base := mirror()) else address


def _limit_bytes() -> float:
    given = os.environ.get("SPLICESIG_MAX_DOWNLOAD_GB") or str(DEFAULT_LIMIT_GB)
    if not re.fullmatch(r"\d*\.?\d+", given):
        raise InputError(f"SPLICESIG_MAX_DOWNLOAD_GB must be a number, such as 50, and not '{given}'.")
    return float(given) * 1e9


class _Meter:
    """Takes the place of pooch's progress bar, to report progress and to stop at the limit."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._limit = progress, _limit_bytes()
        self.total = self._done = 0

    def check(self, size: int) -> None:
        if size > self._limit:
            raise Failure(
                f"it is larger than the limit of {self._limit / 1e9:g} GB, which SPLICESIG_MAX_DOWNLOAD_GB sets"
            )

    def update(self, size: int) -> None:
        # Pooch counts each chunk as a full one, so only those before this one are known to have come.
        self.check(self._done)
        self._done += size
        self._progress(min(self._done, self.total or self._done), self.total)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass


class _Downloader:
    """One try at a file, in the form that pooch calls."""

    def __init__(self, remote: Remote, progress: Progress, is_data: bool) -> None:
        self._remote, self._meter, self._is_data = remote, _Meter(progress), is_data
        self._was_absent, self._pause = False, 0
        self._headers: Any = {}

    def __call__(self, address: str, output_file: str, fetcher: pooch.Pooch, check_only: bool = False) -> None:
        time.sleep(self._pause)
        self._meter.reset()
        headers = {"User-Agent": f"splicesig/{version('splicesig')}", "Accept-Encoding": "identity"}
        options = {"headers": headers, "timeout": TIMEOUT_SECONDS, "hooks": {"response": self._on_response}}
        pooch.HTTPDownloader(self._meter, _CHUNK_BYTES, **options)(address, output_file, fetcher)
        self._meter.check(Path(output_file).stat().st_size)
        if self._is_data:
            self._check(Path(output_file))

    def _check(self, path: Path) -> None:
        has_known_length = "Content-Length" in self._headers or "chunked" in self._headers.get("Transfer-Encoding", "")
        try:
            check_file(path, self._remote, "Content-Encoding" not in self._headers, has_known_length)
        except CutShort as fault:
            raise _Passing(f"what came {fault}") from None
        except Unfit as fault:
            raise Failure(f"what came {fault}") from None

    def _on_response(self, response: requests.Response, **_: Any) -> None:
        self._headers, status = response.headers, response.status_code
        answer = f"the answer was {status} ({response.reason})"
        if response.is_redirect:
            response.headers["Location"] = _redirected(response.url, response.headers["Location"])
        elif status in _ABSENT:
            # GEO now and then denies a file that it has, so it is asked once more.
            is_final, self._was_absent = self._was_absent, True
            raise Absent(answer) if is_final else _Passing(answer)
        elif status in _BUSY:
            asked = response.headers.get("Retry-After", "")
            self._pause = int(asked) if asked.isdecimal() else 0
            if self._pause > LONGEST_WAIT_SECONDS:
                raise Failure(f"{answer}, with a request to wait for {self._pause:,} seconds")
            raise _Passing(answer)
        elif status != requests.codes.ok:
            raise Failure(answer)
        elif not (length := response.headers.get("Content-Length", "0")).isdecimal():
            raise Failure(f"the answer gave its length as '{length}'")
        else:
            self._meter.check(int(length))


def _redirected(asked: str, location: str) -> str:
    """Return where to follow a redirect. It never leads past a mirror, nor from https to an open connection."""
    target = urljoin(asked, location)
    before, after = urlsplit(asked), urlsplit(target)
    if mirror() and after.hostname == before.hostname and after.scheme in (before.scheme, "https"):
        return target
    if after.scheme != "https":
        raise Failure(f"it leads on to {target}, which is no https:// address")
    return _routed(target)


def download(remote: Remote, folder: Path, progress: Progress, is_data: bool = True) -> Path:
    """Download a file into an empty folder, and return its path. Raise `Failure` if that cannot be done.

    Unless `is_data`, it may be a web page.
    """
    fetcher = pooch.Pooch(folder, "", {"file": None}, {"file": _routed(remote.address)}, retry_if_failed=RETRIES)
    try:
        return Path(fetcher.fetch("file", downloader=_Downloader(remote, progress, is_data)))
    except (_Passing, requests.RequestException) as fault:
        raise Failure(f"{_in_words(fault)}, at the last of {RETRIES + 1} tries") from fault


def _in_words(fault: Exception) -> str:
    causes = {
        requests.exceptions.SSLError: "the server's certificate was not accepted",
        requests.exceptions.ChunkedEncodingError: "the connection was cut before the end of the file",
        requests.Timeout: f"nothing came for {TIMEOUT_SECONDS} seconds",
        requests.ConnectionError: "the server could not be reached, or stopped answering",
        requests.TooManyRedirects: "its redirects lead in a circle",
    }
    return next((words for kind, words in causes.items() if isinstance(fault, kind)), str(fault))
