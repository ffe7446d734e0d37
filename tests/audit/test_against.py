import pytest

from tests.support.binaries import assembly, calling, defining, elf, versioned, zipped
from tests.support.tools import nativeship_json

WEAK = "__attribute__((weak)) void inlined(void) {}"


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    members = {
        "linux-x86_64/libdemo-1.0.so": elf(
            folder / "x/libdemo.so", "x86_64", defining("open_", "close_") + WEAK
        ),
        "linux-x86_64/libextra.so": elf(folder / "libextra.so", "x86_64"),
        "linux-aarch64/libdemo-1.0.so": elf(folder / "a/libdemo.so"),
    }
    return zipped(folder / "demo-1.0.jar", members), members


def changes(folder, old, replaced, expect):
    """The new release renames the library for its version, and replaces or drops these members."""
    members = {name.replace("1.0", "1.1"): file for name, file in old[1].items()} | replaced
    new = zipped(folder / "demo-1.1.jar", {name: file for name, file in members.items() if file})
    found = nativeship_json("audit", new, "--against", old[0], expect=expect)["findings"]
    return {each["rule"]: each["message"] for each in found if each["rule"] != "uneven-platforms"}


def test_additions_and_lost_weak_symbols_are_no_loss(tmp_path, old):
    library = elf(tmp_path / "libdemo.so", "x86_64", defining("open_", "close_", "added"))
    assert changes(tmp_path, old, {"linux-x86_64/libdemo-1.1.so": library}, expect=0) == {}


def test_each_loss_is_an_error(tmp_path, old):
    replaced = {
        "linux-x86_64/libdemo-1.1.so": elf(tmp_path / "libdemo.so", "x86_64", defining("open_")),
        "linux-x86_64/libextra.so": None,
        "linux-aarch64/libdemo-1.1.so": None,
    }
    assert changes(tmp_path, old, replaced, expect=1) == {
        "lost-symbol": "libdemo-1.1.so no longer exports 1 symbol on linux x86_64: close_",
        "lost-library": "linux x86_64 no longer has libextra.so",
        "lost-platform": "linux aarch64 is gone: the old release has libdemo-1.0.so",
    }


def test_new_requirements_are_warnings(tmp_path, old):
    libm = versioned(tmp_path / "system/libm.so.6", "x86_64", {"pow": "GLIBC_2.27"})
    library = elf(tmp_path / "libextra.so", "x86_64", defining("answer") + calling("pow"), ldflags=[libm])
    found = changes(tmp_path, old, {"linux-x86_64/libextra.so": library}, expect=0)
    assert "now needs glibc 2.27" in found.pop("raised-floor")
    assert found == {"new-dependency": "libextra.so now needs libm.so.6, which the old release did not"}


def test_two_loose_files_and_a_newer_cpu(tmp_path):
    old = elf(tmp_path / "libold.so", "x86_64")
    new = elf(tmp_path / "libnew.so", "x86_64", assembly("vpaddd %ymm0, %ymm0, %ymm0; ret"))
    (finding,) = nativeship_json("audit", new, "--against", old, "--march", "x86-64-v3")["findings"]
    assert finding["message"] == "libnew.so now needs a CPU with avx2"


def test_an_old_release_that_cannot_be_read(tmp_path, old):
    (tmp_path / "cut.jar").write_bytes(old[0].read_bytes()[:100])
    found = nativeship_json("audit", old[0], "--against", tmp_path / "cut.jar", expect=1)["findings"]
    assert found[-1]["rule"] == "archive-damaged"


def test_a_module_may_lose_what_is_no_entry_point(tmp_path):
    def against_both(*symbols, expect):
        old = elf(tmp_path / "old/libdemo.so", source=defining("Java_Demo_a", "Java_Demo_b", "helper"))
        new = elf(tmp_path / "libdemo.so", source=defining(*symbols))
        (finding,) = nativeship_json("audit", new, "--against", old, expect=expect)["findings"]
        return finding["rule"]

    assert against_both("Java_Demo_a", "Java_Demo_b", expect=0) == "lost-symbol"
    assert against_both("Java_Demo_a", "helper", expect=1) == "lost-symbol"


def test_a_new_library_that_the_loader_of_a_jar_must_unpack(tmp_path, old):
    added = elf(tmp_path / "libadded.so", "x86_64")
    extra = elf(tmp_path / "libextra.so", "x86_64", ldflags=[added])
    replaced = {"linux-x86_64/libextra.so": extra, "linux-x86_64/libadded.so": added}
    assert "now needs libadded.so" in changes(tmp_path, old, replaced, expect=0)["new-dependency"]
