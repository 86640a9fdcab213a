"""A stand-in for the model hub, on loopback."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants


@contextmanager
def serving(files, commits=None):
    """`files` maps a file's name in any repository to its path. Yields the hub's address and the requests it got.

    `commits` maps further commits to their files. The last one is the main branch. A number in a file's place is the
    status of its answer. Like the real hub, it refuses any token that it does not know, and it knows none.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            known = {"0" * 40: files} | (commits or {})
            revision, _, name = self.path.partition("/resolve/")[2].partition("/")
            commit = list(known)[-1] if revision == "main" else revision
            path = known.get(commit, {}).get(name)
            status = 401 if "Authorization" in self.headers else path if isinstance(path, int) else 200 if path else 404
            content = path.read_bytes() if status == 200 else b""
            self.send_response(status)
            self.send_header("X-Repo-Commit", commit)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Its commits, to fill in. The cache starts empty."""
    commits = {}
    monkeypatch.setenv("HF_HUB_CACHE", cache := str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with serving({}, commits) as (address, _):
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        yield commits
