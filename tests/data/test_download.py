"""The real HTTP path, against a loopback server."""

import hashlib
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hetbench.core.paths import downloads
from hetbench.data.builtin import download
from hetbench.data.builtin.declarations import RemoteFile
from support import refused

BODY = bytes(range(256)) * 600


def remote(base):
    return RemoteFile(url=f"{base}/up/data.bin", sha256=hashlib.sha256(BODY).hexdigest())


@pytest.fixture
def waits(monkeypatch):
    """The pauses that were asked for, none of which is taken."""
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.fixture
def server(monkeypatch, waits):
    """Answers with the entries of `server.script` in turn."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.requests.append(self.path)
            answer = httpd.script.pop(0)
            if answer == "silence":
                self.rfile.read(1)  # until the client gives up
                return
            self.send_response(answer if isinstance(answer, int) else 200)
            if answer == 429:
                self.send_header("Retry-After", httpd.retry_after)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write({"ok": BODY, "cut": BODY[:1000], "wrong": BODY[::-1]}.get(answer, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.requests, httpd.url = [], f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield httpd
        httpd.shutdown()


@pytest.mark.parametrize("script", [["ok"], [500, "ok"], ["cut", 503, "ok"]])
def test_downloads_once_through_passing_faults(server, script):
    server.script, progress = list(script), []
    path = download.fetch(remote(server.url), on_progress=lambda *state: progress.append(state))
    assert path.read_bytes() == BODY
    assert progress[-1] == (len(BODY), len(BODY))
    assert download.fetch(remote(server.url)) == path
    assert len(server.requests) == len(script)


@pytest.mark.parametrize(
    ("script", "reason"),
    [([404], "HTTP 404"), ([500] * 3, "HTTP 500"), (["cut"] * 3, "cut off"), (["wrong"] * 3, "SHA-256")],
)
def test_a_lasting_fault_is_named_and_leaves_nothing(server, script, reason):
    server.script = list(script)
    with refused("download-failed", f"{server.url}/up/data.bin: ", reason, "`mirror`"):
        download.fetch(remote(server.url))
    assert len(server.requests) == len(script)
    assert [path.name for path in downloads().iterdir() if path.name != ".lock"] == []


def test_a_file_over_the_limit_is_refused_at_the_first_try(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 1000)
    server.script = ["ok"]
    with refused("download-failed", "over the limit of 1,000 bytes"):
        download.fetch(remote(server.url))


def test_a_damaged_cached_file_is_fetched_again(server):
    server.script = ["ok", "ok"]
    download.fetch(remote(server.url)).write_bytes(b"damaged")
    assert download.fetch(remote(server.url)).read_bytes() == BODY


def test_a_mirror_url_is_tried_first_and_upstream_after_it(server):
    server.script = [404, "ok"]
    assert download.fetch(remote(server.url), f"{server.url}/mirror/").read_bytes() == BODY
    assert server.requests == ["/mirror/data.bin", "/up/data.bin"]


def test_a_mirror_folder_needs_no_request(server, tmp_path):
    (tmp_path / "data.bin").write_bytes(BODY)
    assert download.fetch(remote(server.url), str(tmp_path)).read_bytes() == BODY
    assert server.requests == []


def test_no_connection_names_both_places_tried(server, tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with refused("download-failed", "no such file", "no connection", "HETBENCH_MIRROR"):
            download.fetch(remote(f"http://127.0.0.1:{not_listening.getsockname()[1]}"), str(tmp_path))


@pytest.mark.parametrize(("asked", "taken"), [("7", 7), ("86400", 30)])
def test_retry_after_is_honoured_within_a_bound(server, waits, asked, taken):
    server.script, server.retry_after = [429, "ok"], asked
    assert download.fetch(remote(server.url)).read_bytes() == BODY
    assert waits == [taken]


def test_a_wait_for_headers_that_times_out_is_retried(server, monkeypatch):
    monkeypatch.setattr(download, "_TIMEOUTS", (4, 0.2))
    server.script = ["silence"] * 3
    with refused("download-failed", "no answer"):
        download.fetch(remote(server.url))
    monkeypatch.setattr(download, "_TIMEOUTS", (4, 1))
    server.script = ["silence", "ok"]
    assert download.fetch(remote(server.url)).read_bytes() == BODY


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_an_untrusted_certificate_is_named_and_the_remedy_works(server, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.get_request = lambda: (context.wrap_socket(server.socket.accept()[0], server_side=True), ("127.0.0.1", 0))
    server.script, file = ["ok"], remote(server.url.replace("http", "https"))
    with refused("download-failed", "TLS", "certificate verify failed", "REQUESTS_CA_BUNDLE"):
        download.fetch(file)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
    assert download.fetch(file).read_bytes() == BODY


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX's")
@pytest.mark.parametrize("from_folder", [False, True])
def test_a_files_mode_follows_the_umask(server, tmp_path, from_folder):
    server.script = ["ok"]
    (tmp_path / "data.bin").write_bytes(BODY)
    before = os.umask(0o002)
    try:
        path = download.fetch(remote(server.url), str(tmp_path) if from_folder else None)
    finally:
        os.umask(before)
    assert path.stat().st_mode & 0o777 == 0o664
