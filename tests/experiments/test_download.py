"""Fetching, against a server of the tests' own on loopback."""

import contextlib
import gzip
import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import check_config
from pconflearn.experiments.datasets import download as downloading
from pconflearn.experiments.datasets.catalog import DATASETS, Archive, Member
from pconflearn.experiments.datasets.sources import DEBIAN_FASHION_MNIST, Sources, official_url
from tests.helpers.project import data_settings

DATA = np.random.default_rng(0).bytes(5000)
PACKED = gzip.compress(DATA)
MEMBER = Member("images-ubyte", len(DATA), hashlib.sha256(DATA).hexdigest())
GZIP, TAR = Archive("images-ubyte.gz", (MEMBER,)), Archive("images.tar.gz", (MEMBER,))


class Listed(Sources):
    def candidates(self, dataset, file, home):
        return (name if name.startswith("http") else Path(name) for name in self.mirrors)


def fetch(archive, folder, sources, timeout=10):
    places = {"data_dir": str(folder), "mirrors": list(map(str, sources)), "mirrors_only": True}
    where = Listed(**places, timeout_seconds=timeout, attempts=2)
    return downloading.fetch(archive, "", "HOME", where)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        kind = self.path.split("/")[1]
        self.server.requests.append(kind)
        if kind == "silent":
            self.server.closing.wait()
            return
        is_first = self.server.requests.count(kind) == 1
        self.send_response({"forbidden": 403, "busy": 503 if is_first else 200}.get(kind, 200))
        body = {
            "page": b"\n<!DOCTYPE html><title>Sign in</title>",
            "short": PACKED[:2000],
            "mnist": gzip.compress(DATA[::-1]),
            "empty": b"",
            "endless": PACKED * 500,
        }.get(kind, PACKED)
        self.send_header("Content-Length", str(len(body)))
        if kind == "encoded":
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(body[:2000] if kind == "dropped" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloading, "_FIRST_PAUSE_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.closing = [], threading.Event()
        running.url = lambda kind: f"http://127.0.0.1:{running.server_port}/{kind}/{GZIP.name}"
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.closing.set()
        running.shutdown()


FAULTS = {
    "forbidden": "HTTP 403 Forbidden",
    "page": "it is a web page, not the data",
    "short": "the archive is cut off or damaged",
    "dropped": "the download was cut off",
    "mnist": "images-ubyte has the wrong SHA-256, so it is other data (MNIST",
    "empty": "the file is empty",
    "endless": "the download is far larger",
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_bad_source_gives_way_to_the_next(server, tmp_path, kind):
    found = fetch(GZIP, tmp_path, [server.url(kind), server.url("good")])
    assert found == {MEMBER.name: DATA}
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [PACKED]
    assert server.requests.count(kind) == (2 if kind == "dropped" else 1)


def test_with_no_source_left_each_is_listed_with_its_fault(server, tmp_path):
    with pytest.raises(UserError) as caught:
        fetch(GZIP, tmp_path, [tmp_path / "absent", *map(server.url, FAULTS)])
    for kind, fault in FAULTS.items():
        assert f"{server.url(kind)}: {fault}" in str(caught.value)
    assert f"{tmp_path / 'absent'}: no such file" in str(caught.value)
    assert f"Download HOME by hand and save it as {tmp_path / GZIP.name}" in str(caught.value)
    assert list(tmp_path.iterdir()) == []


def test_a_silent_server_is_given_up_on(server, tmp_path):
    with pytest.raises(UserError, match="timed out"):
        fetch(GZIP, tmp_path, [server.url("silent")], timeout=0.1)


def test_a_passing_fault_is_retried_and_a_good_file_is_not_fetched_twice(server, tmp_path):
    for _ in range(2):
        assert fetch(GZIP, tmp_path, [server.url("busy")]) == {MEMBER.name: DATA}
    assert server.requests == ["busy", "busy"]


def test_a_gzip_file_that_the_server_calls_encoded_is_kept_packed(server, tmp_path):
    assert fetch(GZIP, tmp_path, [server.url("encoded")]) == {MEMBER.name: DATA}


def test_a_wrong_file_put_there_by_hand_is_kept(server, tmp_path):
    (tmp_path / GZIP.name).write_bytes(b"mine")
    fetch(GZIP, tmp_path, [server.url("good")])
    assert (tmp_path / f"{GZIP.name}.rejected").read_bytes() == b"mine"


def test_runs_may_fetch_into_one_data_dir_at_once(server, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        runs = [pool.submit(fetch, GZIP, tmp_path, [server.url("good")]) for _ in range(6)]
    assert [run.result() for run in runs] == [{MEMBER.name: DATA}] * 6
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [PACKED]


def write_tar(path, files, links=()):
    with tarfile.open(path, "w:gz") as tar:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            tar.addfile(entry, io.BytesIO(data))
        for name, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            tar.addfile(entry)
    return path


def test_unlisted_members_are_ignored_wherever_they_point(tmp_path):
    files = {"../outside": b"x", str(tmp_path / "absolute"): b"x", f"./{MEMBER.name}": DATA}
    source = write_tar(tmp_path / "source", files)
    assert fetch(TAR, tmp_path / "data", [source]) == {MEMBER.name: DATA}
    assert {path.name for path in tmp_path.rglob("*")} == {"source", "data", TAR.name}


def test_a_link_or_an_oversized_member_is_refused(tmp_path):
    (tmp_path / "real").write_bytes(DATA)
    linked = write_tar(tmp_path / "linked", {}, [(MEMBER.name, str(tmp_path / "real"))])
    huge = write_tar(tmp_path / "huge", {MEMBER.name: bytes(5_000_000)})
    with pytest.raises(UserError, match=r"(?s)has no images-ubyte.*unpacks to far more"):
        fetch(TAR, tmp_path / "data", [linked, huge])


def test_a_file_that_is_not_packed_is_checked_like_any_other(tmp_path, server):
    plain, good = Archive("votes.csv", (MEMBER,)), tmp_path / "votes.csv"
    good.write_bytes(DATA)
    bad = [server.url("page"), server.url("mnist")]
    with pytest.raises(UserError, match=r"(?s)web page.*wrong SHA-256"):
        fetch(plain, tmp_path / "data", bad)
    assert fetch(plain, tmp_path / "data", [*bad, good]) == {MEMBER.name: DATA}


def test_sources_come_in_the_order_mirrors_debian_official():
    def sources(mirrors, only):
        where = check_config({"mirrors": mirrors, "download": {"mirrors_only": only}}).sources
        return list(
            where.candidates("fashion_mnist", "f.gz", official_url("fashion_mnist", "f.gz"))
        )

    listed = sources(["http://127.0.0.1/m/", "folder"], False)
    assert listed[:3] == [
        "http://127.0.0.1/m/f.gz",
        Path("folder/f.gz"),
        DEBIAN_FASHION_MNIST / "f.gz",
    ]
    assert "zalandoresearch" in listed[3]
    assert sources(["folder"], True) == [Path("folder/f.gz")]


@pytest.mark.parametrize(
    ("name", "shape", "test_size", "channel_means"),
    [
        # The means that are commonly used to standardise each data set.
        ("digits", (8, 8, 1), 45, [4.9 / 16]),
        ("fashion_mnist", (28, 28, 1), 1000, [0.286]),
        ("cifar10", (32, 32, 3), 1000, [0.4914, 0.4822, 0.4465]),
    ],
)
def test_the_real_data_sets_are_read_whole(tmp_path, name, shape, test_size, channel_means):
    dataset = DATASETS[name]
    config = check_config(data_settings(name, tmp_path))
    parts = downloading.download(name, config.sources)
    train, test = ([parts[part][c] for c in dataset.classes] for part in ("train", "test"))
    assert [images.shape for images in train] == [(size, *shape) for size in dataset.class_sizes]
    assert {len(images) for images in test} == {test_size}
    means = np.concatenate(train).mean(axis=(0, 1, 2)) / dataset.brightest
    np.testing.assert_allclose(means, channel_means, atol=0.002)
