import re

import pytest

from nativeship.formats.binaries import read_binaries
from nativeship.plan.make import load_plan
from tests.support.builds import HOST, build, call, dynamic, on_x86_linux, shipped
from tests.support.ndk import ndk_environment
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, need, write_files

pytestmark = on_x86_linux

FILES = {
    "meson.build": """
project('demo', 'c', version: '1.2.3', license: 'MIT')
subdir('core')
demo = library('demo', 'demo.c', link_with: core, c_args: '-DN=@0@'.format(get_option('number')))
if get_option('tests')
  test('check', executable('check', 'check.c', link_with: demo))
endif
""",
    "meson.options": "option('number', type: 'integer', value: 1)\n"
    "option('tests', type: 'boolean', value: true)\n"
    "option('vulkan', type: 'feature', description: 'Use (fast) Vulkan')",
    "core/meson.build": "core = library('core', 'core.c', version: '1.0.0')",
    "core/core.c": "int core(void) {\n#ifdef __AVX2__\nreturn 10;\n#endif\nreturn 0; }",
    "demo.c": "#ifndef TEXT\n#define TEXT 0\n#endif\nint core(void);\nint demo(void) { return N + core(); }\n"
    "const char *greeting(void) { return TEXT; }",
    "check.c": "int demo(void);\nint main(void) { return demo() != 1; }",
    ".gitignore": "dist/",
}


def project(root, settings, target="os: linux, arch: x86_64"):
    need("meson", "ninja", "cc")
    spec = spec_text(f"build: {{system: meson, libraries: demo, {settings}}}\ntargets: {{{target}}}")
    commit_all(write_files(root, {**FILES, "matrix.yaml": spec}))
    return root


def test_options_flags_and_the_march_arrive_and_a_removed_option_does_not_linger(tmp_path):
    flags, target = """cflags: ['-DTEXT="it''s $5; ok"']""", "os: linux, arch: x86_64, march: x86-64-v3"
    root = project(tmp_path / "a b", f"defines: {{number: 2}}, {flags}", target)
    library = root / f"dist/variants/{HOST}-x86-64-v3/libdemo.so"
    build(root)
    assert call(library, "lib.demo(), text(lib.greeting)") == "12 it's $5; ok"
    assert shipped(root, library.parent.name) == ["libcore.so.1", "libdemo.so"]
    assert "$ORIGIN" in dynamic(library, "RUNPATH")[0].split(":")
    build(project(root, flags, target))
    assert call(library, "lib.demo()") == "11"


def test_a_cross_build_runs_its_tests_under_qemu(tmp_path):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64")
    root = project(
        tmp_path, "test: [meson, test, -C, '{build}']", "os: linux, arch: aarch64, toolchain: cross"
    )
    assert re.search(r"Ok: +1", build(root, "-v").stderr)


@pytest.mark.parametrize(
    ("target", "library"),
    [
        ("os: android, abi: arm64-v8a", "libdemo.so"),
        ("os: windows, arch: x86_64, toolchain: cross", "libdemo.dll"),
    ],
)
def test_other_systems(tmp_path, target, library):
    need("x86_64-w64-mingw32-gcc")
    build(root := project(tmp_path, "defines: {tests: false}", target), env=ndk_environment())
    (variant,) = load_plan(root).variants
    assert read_binaries(root / variant.out_dir / library)[0].system == variant.os


def test_init_recognises_the_project(tmp_path):
    commit_all(write_files(tmp_path, FILES))
    nativeship("init", cwd=tmp_path)
    plan = load_plan(tmp_path)
    settings = plan.variants[0].settings
    assert (settings.system, settings.libraries, settings.defines) == ("meson", ("demo",), {"tests": "false"})
    assert (plan.version.base, plan.spec.backends["vulkan"].settings["defines"]) == (
        "1.2.3",
        {"vulkan": "enabled"},
    )


@pytest.mark.parametrize("changed", ["dep.wrap", "packagefiles/dep/meson.build"])
def test_a_subproject_that_was_fetched_for_an_older_wrap_is_refused(tmp_path, changed):
    commit_all(upstream := write_files(tmp_path / "dep", {"dep.h": ""}))
    files = {
        "dep.wrap": f"[wrap-git]\nurl = {upstream}\nrevision = HEAD\npatch_directory = dep\n",
        "packagefiles/dep/meson.build": "project('dep')\n",
    }
    root = project(tmp_path / "demo", "defines: {tests: false}")
    write_files(root, {"meson.build": FILES["meson.build"] + "subproject('dep')"})
    write_files(root / "subprojects", files)
    build(root)
    write_files(root / "subprojects", {changed: files[changed] + "# changed\n"})
    done = nativeship("build", cwd=root, expect=1)
    assert "subprojects/dep was fetched before dep.wrap" in done.stdout + done.stderr
