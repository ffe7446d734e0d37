import pytest

from nativeship.packagetypes.jvm.loader import DEVICE_PROBE, device_probe
from tests.support.loaders import BODY
from tests.support.packages import JAVA, PYTHON, compiled, packaged
from tests.support.tools import need, run, write_files


def with_device_probe(variant, folder):
    if variant.backend != "cpu":
        write_files(folder, {"probe.c": device_probe(variant)})
        run(need("gcc"), "-shared", "-fPIC", "probe.c", "-o", f"lib{DEVICE_PROBE}.so", cwd=folder)
    return compiled(variant, folder)


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    need("javac")
    return packaged(tmp_path_factory.mktemp("project"), BODY, {**JAVA, **PYTHON}, with_device_probe)
