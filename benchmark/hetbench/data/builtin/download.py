"""Fetching a file from the cache, or else from the mirror or its original URL, and verifying its checksum.

urllib3 retries a request until its headers arrive. It cannot retry a streamed body, so pooch does that. Every download
goes through `stream`, which limits its waiting time and its size.
"""

import logging
import os
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlparse
from urllib.request import url2pathname

import pooch
import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError, ReadTimeoutError

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.paths import downloads
from hetbench.core.progress import OnProgress, Progress
from hetbench.data.builtin.declarations import RemoteFile

# A callback that is given the bytes received so far, and the total if it is known.
OnBytes = Callable[[int, int | None], None]

_RETRIES = 2
_LONGEST_WAIT = 30  # seconds, whatever a server's Retry-After asks for
_TIMEOUTS = (4, 20)  # seconds to connect, and between two reads
_LEAST_RATE = 1000  # bytes a second, so that a server cannot avoid the timeout by sending a byte now and then
MAX_BYTES = 2**28  # far above any registered file: a server that never stops must not fill the disk


class UnavailableError(Exception):
    """A source did not give the file, for the reason in the message."""


class TooLargeError(UnavailableError):
    """The file is over the limit on its size."""


class StatusError(UnavailableError):
    """The server answered with an HTTP error."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


class _CutOffError(UnavailableError, ValueError):
    """The body stopped before its end. It is a ValueError because pooch retries those."""


def is_cached(file: RemoteFile) -> bool:
    path = downloads() / file.name
    return path.is_file() and pooch.file_hash(str(path)) == file.sha256


def fetch(file: RemoteFile, mirror: str | None = None, on_progress: OnBytes = lambda *_: None) -> Path:
    """Return the path of a file in the cache, downloading it first if necessary."""
    path = downloads() / file.name
    if is_cached(file):
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel(logging.WARNING)
    problems = []
    # Every user who shares the cache must be able to take the lock.
    with FileLock(path.parent / ".lock", mode=0o666):
        for source in [_in_mirror(mirror, file.name), file.url] if mirror else [file.url]:
            try:
                _retrieve(source, file, on_progress)
                return path
            except UnavailableError as problem:
                problems.append(f"  {source}: {problem}")
    raise InputError(
        "download-failed",
        "\n".join([f"Could not fetch {file.name}.", *problems, "Check the network."]),
        "To use a folder or base URL that holds the file, set HETBENCH_MIRROR.",
        Text("You can also give it with ", Option("mirror"), "."),
    )


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _in_mirror(mirror: str, name: str) -> str:
    if _is_url(mirror):
        return f"{mirror.rstrip('/')}/{name}"
    folder = url2pathname(urlparse(mirror).path) if mirror.startswith("file://") else mirror
    return str(Path(folder).expanduser() / name)


def _retrieve(source: str, file: RemoteFile, on_progress: OnBytes) -> None:
    """Put the file in the cache from one source, or raise UnavailableError."""
    if not _is_url(source) and not Path(source).is_file():
        raise UnavailableError("no such file")
    retries = _RETRIES if _is_url(source) else 0
    store = pooch.Pooch(downloads(), "", {file.name: file.sha256}, {file.name: source}, retry_if_failed=retries)
    try:
        store.fetch(file.name, downloader=partial(_copy, on_progress))
    except _CutOffError:
        raise
    except ValueError:
        raise UnavailableError(f"wrong contents: its SHA-256 is not {file.sha256}") from None


def _copy(on_progress: OnBytes, source: str, target: str, _: Any) -> None:
    Path(target).unlink()  # pooch made the file readable only by its owner. A new one follows the umask.
    with Path(target).open("xb") as output:
        if _is_url(source):
            stream(source, output, MAX_BYTES, on_progress)
        else:
            with Path(source).open("rb") as original:
                shutil.copyfileobj(original, output)


def stream(
    url: str, output: BinaryIO, max_bytes: int, on_progress: OnBytes = lambda *_: None, retries: int = _RETRIES
) -> None:
    """Write the body of a URL to `output`, or raise UnavailableError as soon as it is too slow or too large."""
    retry = Retry(
        total=retries,
        other=0,  # Other errors, such as an untrusted certificate, will not go away on a retry.
        status_forcelist=[408, 429, *range(500, 600)],
        backoff_factor=0.5,
        retry_after_max=_LONGEST_WAIT,
        raise_on_status=False,
    )
    with requests.Session() as session:
        for scheme in "http://", "https://":
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        try:
            response = session.get(url, stream=True, timeout=_TIMEOUTS)
        except requests.RequestException as error:
            raise UnavailableError(_cause(error)) from None
        with response:
            if not response.ok:
                raise StatusError(response.status_code)
            try:
                _copy_body(response, output, max_bytes, on_progress)
            except HTTPError:
                raise _CutOffError("the download was cut off") from None


def _copy_body(response: requests.Response, output: BinaryIO, max_bytes: int, on_progress: OnBytes) -> None:
    too_large = TooLargeError(f"it is over the limit of {max_bytes:,} bytes")
    length = response.headers.get("content-length", "")
    size = int(length) if length.isdecimal() else None
    if size and size > max_bytes:
        raise too_large
    timeout = _TIMEOUTS[1]
    deadline = time.monotonic() + timeout
    # Unlike iter_content, read1 returns whatever has arrived, and does not wait for a whole block.
    while block := response.raw.read1(2**16, decode_content=True):
        if output.tell() + len(block) > max_bytes:
            raise too_large
        output.write(block)
        on_progress(output.tell(), size)
        now = time.monotonic()
        deadline = min(deadline + len(block) / _LEAST_RATE, now + timeout)
        if now > deadline:
            raise UnavailableError(f"the download slowed to under {_LEAST_RATE:,} bytes a second")


def _cause(error: requests.RequestException) -> str:
    """Return a short reason for a failed request."""
    # Once its retries are used up, urllib3 wraps the last error as the `reason` of its own.
    reason = getattr(error.args[0], "reason", error) if error.args else error
    if isinstance(error, requests.exceptions.SSLError):
        return (
            f"the secure (TLS) connection failed: {reason}. "
            "If your network signs its own certificates, set REQUESTS_CA_BUNDLE to the file of its authority."
        )
    if isinstance(error, requests.Timeout) or isinstance(reason, ReadTimeoutError):
        return "no answer"
    return "no connection" if isinstance(error, requests.ConnectionError) else str(error)


def fetch_and_tell(file: RemoteFile, mirror: str | None, progress: OnProgress) -> Path:
    """Fetch a file and report the progress. The mirror defaults to HETBENCH_MIRROR."""

    def on_bytes(done: int, size: int | None) -> None:
        progress(Progress("download", f"Fetching {file.name}", done, size))

    if is_cached(file):
        return downloads() / file.name
    progress(Progress("note", f"Fetching {file.name}"))
    return fetch(file, mirror or os.environ.get("HETBENCH_MIRROR"), on_bytes)
