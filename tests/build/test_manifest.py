import pytest

from nativeship.build.manifest import check_digests, describe, read_manifest, write_manifest
from nativeship.core.findings import Failure
from tests.support.builds import HOST_TARGET
from tests.support.plans import plan_of
from tests.support.tools import write_files


def written_with(root, **fields):
    [variant] = plan_of(HOST_TARGET).variants
    folder = write_files(root / variant.out_dir, {"libdemo.so": "bytes"})
    write_manifest(root, variant, "", [describe(folder, "libdemo.so", True)._replace(**fields)])
    return variant


@pytest.mark.parametrize("fields", [{"size": "5"}, {"sha256": None}, {"path": 1}, {"path": "../x"}])
def test_a_damaged_entry_is_refused(tmp_path, fields):
    with pytest.raises(Failure, match="damaged"):
        read_manifest(tmp_path, written_with(tmp_path, **fields))


@pytest.mark.parametrize(("size", "rules"), [(5, []), (6, ["changed-file"])])
def test_the_size_must_be_the_files(tmp_path, size, rules):
    variant = written_with(tmp_path, size=size)
    assert [each.rule for each in check_digests(tmp_path, variant, read_manifest(tmp_path, variant))] == rules
