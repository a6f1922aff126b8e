"""Copying one file from a URL."""

import http.client
import urllib.error
import urllib.request
from pathlib import Path

from tqdm import tqdm

from pconflearn.experiments.datasets.archives import SourceError

_CHUNK_BYTES = 1 << 18
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}


def download(url: str, target: Path, timeout: float, max_bytes: int) -> None:
    """Raises `SourceError` for the source's faults, and `OSError` for the local disk's."""
    with target.open("wb") as file, _open(url, timeout) as response:
        length = response.headers.get("Content-Length", "")
        expected = int(length) if length.isdecimal() else None
        name = url.rpartition("/")[2]
        with tqdm(desc=name, total=expected, unit="B", unit_scale=True, mininterval=1) as bar:
            while chunk := _read(response):
                bar.update(file.write(chunk))
                if file.tell() > max_bytes:
                    raise SourceError("the download is far larger than this data set")
        if expected is not None and file.tell() < expected:
            fault = f"the download was cut off after {file.tell()} of {expected} bytes"
            raise SourceError(fault, transient=True)


def _open(url: str, timeout: float) -> http.client.HTTPResponse:
    try:
        request = urllib.request.Request(url, headers={"User-Agent": "pconflearn"})
        response: http.client.HTTPResponse = urllib.request.urlopen(request, timeout=timeout)
    except urllib.error.HTTPError as error:
        error.close()
        fault = f"HTTP {error.code} {error.reason}"
        raise SourceError(fault, transient=error.code in _TRANSIENT_STATUSES) from error
    except (ValueError, http.client.InvalidURL) as error:
        raise SourceError(f"not a valid URL ({error})") from error
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        raise SourceError(f"no answer ({reason})", transient=True) from error
    return response


def _read(response: http.client.HTTPResponse) -> bytes:
    try:
        return response.read(_CHUNK_BYTES)
    except (OSError, http.client.HTTPException) as error:
        raise SourceError(f"the download was cut off ({error})", transient=True) from error
