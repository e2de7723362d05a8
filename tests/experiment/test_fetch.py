import gzip
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from samplesift.errors import InputError
from samplesift.experiment.fetch import COLLECTIONS, Download, fetch, is_intact

DIGITS = b"digits" * 100
FILES = {"table.csv": b"1,2,a\n", "digits.gz": gzip.compress(DIGITS, 9, mtime=0)}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path[1:])
        self.send_response(200 if content else 404)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server that stands in for every real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = dict(FILES), []
        downloads = [
            Download(
                name,
                f"http://127.0.0.1:{server.server_port}/{name}",
                f"sha256:{sha256(content).hexdigest()}",
                sha256(DIGITS).hexdigest() if name.endswith(".gz") else None,
            )
            for name, content in FILES.items()
        ]
        monkeypatch.setattr("samplesift.experiment.fetch.COLLECTIONS", {"uci": downloads})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_files_land_in_the_collections_folder_and_are_fetched_once(tmp_path, server, capfd):
    paths = fetch("uci", tmp_path)
    assert {path: path.read_bytes() for path in paths} == {
        tmp_path / "uci" / name: content for name, content in FILES.items()
    }
    assert fetch("uci", tmp_path) == paths
    assert len(server.requests) == len(FILES)
    assert capfd.readouterr() == ("", "")


def test_a_copy_that_was_compressed_anew_is_accepted(tmp_path, server):
    (tmp_path / "uci").mkdir()
    (tmp_path / "uci" / "digits.gz").write_bytes(gzip.compress(DIGITS, 1, mtime=5))
    fetch("uci", tmp_path)
    assert server.requests == ["/table.csv"]


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_differs_is_never_overwritten(tmp_path, server, name):
    (tmp_path / "uci").mkdir()
    (tmp_path / "uci" / name).write_bytes(FILES[name][:-3])
    with pytest.raises(InputError, match=f"{name}: differs"):
        fetch("uci", tmp_path)
    assert (tmp_path / "uci" / name).read_bytes() == FILES[name][:-3]
    assert not server.requests


@pytest.mark.parametrize(("served", "cause"), [(b"other", "wrong checksum"), (None, "404")])
def test_a_failed_download_leaves_nothing_behind(tmp_path, server, served, cause):
    server.files["digits.gz"] = served
    with pytest.raises(InputError, match=cause) as raised:
        fetch("uci", tmp_path)
    assert [path.name for path in (tmp_path / "uci").iterdir()] == ["table.csv"]
    assert "table.csv" not in str(raised.value)


def test_offline_it_says_which_files_to_put_where(tmp_path, server):
    server.shutdown()
    server.server_close()
    with pytest.raises(InputError, match="no connection") as raised:
        fetch("uci", tmp_path)
    assert all(part in str(raised.value) for part in [str(tmp_path / "uci"), *FILES])


@pytest.mark.parametrize(("name", "advice"), [("chinese-mnist", "Kaggle"), ("ucl", "mean 'uci'")])
def test_other_names_get_advice(tmp_path, name, advice):
    with pytest.raises(InputError, match=advice):
        fetch(name, tmp_path)


def test_the_checksums_are_those_of_the_real_files(real_data):
    for name, downloads in COLLECTIONS.items():
        assert all(is_intact(real_data / name / each.name, each) for each in downloads)
