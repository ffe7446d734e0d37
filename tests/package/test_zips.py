"""Our zips, as zipfile and unzip read them."""

import zipfile

import pytest

from nativeship.package import zips
from nativeship.package.compression import Compressor
from nativeship.package.entries import made
from tests.support.tools import need, run

FILES = {"a/": b"", "a/é.txt": b"text" * 100, "empty": b"", "z": bytes(range(256))}


@pytest.mark.parametrize("limit", [zips._LARGEST_SIZE, 60], ids=["plain", "zip64"])
def test_other_tools_read_back_what_was_written(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(zips, "_LARGEST_SIZE", limit)
    with (path := tmp_path / "a.zip").open("wb") as target:
        zips.write_zip(target, [made(*each) for each in FILES.items()], Compressor(tmp_path))
    with zipfile.ZipFile(path) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == FILES
    assert (b"PK\6\6" in path.read_bytes()) == (limit == 60)
    run(need("unzip"), "-tq", path)
