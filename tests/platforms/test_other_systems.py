"""The rarer Linux architectures, FreeBSD, and systems that the spec declares."""

import json
import zipfile

import pytest
import yaml

from nativeship.formats.binaries import read_binaries
from tests.support.builds import LIBRARY, build, on_x86_linux, project, shipped
from tests.support.plans import findings_of, plan_of, spec_text
from tests.support.tools import commit_all, nativeship, need, write_files

pytestmark = on_x86_linux
CHECKED = LIBRARY + "add_executable(check check.c)\ntarget_link_libraries(check demo)\n"
CHECK = {"check.c": "int demo(void); int main(void) { return demo() != 7; }"}
PUBLISHED = "packages: {py: {type: wheel%s}}\npublish: {release: {tags: v*, to: [pypi, pages]}}\n"
DECLARED = """
platforms:
  aix: {library: "lib{name}.a", wheel-tags: {ppc64: aix_7205_2148_64}}
  solaris: {spellings: SunOS, architectures: sparcv9}
build: {command: [sh, build.sh, "{out}", "{SUFFIX}"], runner: [self-hosted, "{os}"]}
names: {SUFFIX: {os: {aix: a, solaris: so}}}
targets: [{os: aix, arch: powerpc64}, {os: solaris, arch: [sparcv9, amd64]}]
overrides: [{match: {os: solaris, arch: sparcv9}, env: {BITS: 64}}]
"""


def log_of(root, id):
    return (root / f"dist/build/{id}/nativeship/build.log").read_text()


@pytest.mark.parametrize(
    ("arch", "compiler", "model"),
    [
        ("armv5", "arm-linux-gnueabi-gcc", "arm926"),
        ("mips64", "mips64-linux-gnuabi64-gcc", "MIPS64R2-generic"),
        ("ppc64", "powerpc64-linux-gnu-gcc", "power7"),
    ],
)
def test_a_cross_build_runs_on_the_oldest_cpu(tmp_path, arch, compiler, model):
    need(compiler, "qemu-arm")
    build(project(tmp_path, f"targets: {{os: linux, arch: {arch}, test: '{{build}}/check'}}", CHECKED, CHECK))
    assert shipped(tmp_path, f"cpu-linux-{arch}") == ["libdemo.so"]
    assert f"-cpu {model} " in log_of(tmp_path, f"cpu-linux-{arch}")


@pytest.mark.long
@pytest.mark.parametrize(
    ("arch", "model", "exit_call"),
    [("armv6", "arm1176", "mov r7, #1; svc 0"), ("loongarch64", "la464", "li.w $a7, 93; syscall 0")],
)
def test_zig_builds_where_debian_has_no_compiler(tmp_path, arch, model, exit_call):
    """The program has no C library, since Debian 12 has none for these CPUs. It exits with demo's result."""
    need("qemu-arm", "qemu-loongarch64")
    script = """
        "$CC" -O2 -shared $NATIVESHIP_LDFLAGS -Wl,-soname,libdemo.so demo.c -o "$1/libdemo.so"
        "$CC" -O2 -nostdlib -fno-stack-protector demo.c start.c -o "$2/check"
    """
    start = f'int demo(void); void _start(void) {{ demo(); __asm__ volatile("{exit_call}"); }}'
    files = {
        "build.sh": script,
        "start.c": start,
        "demo.c": "volatile double x; int demo(void) { return x * 2; }",
    }
    settings = "command: [sh, -e, build.sh, '{out}', '{build}'], test: '{build}/check'"
    settings += f", env: {{QEMU_CPU: {model}}}"
    build(project(tmp_path, f"targets: {{os: linux, arch: {arch}, {settings}}}", files=files))
    assert shipped(tmp_path, f"cpu-linux-{arch}") == ["libdemo.so"]
    assert f"-cpu {model} " in log_of(tmp_path, f"cpu-linux-{arch}")


@pytest.mark.slow
def test_zig_builds_for_freebsd(tmp_path):
    source = '#include <stdio.h>\nint demo(void) { return puts("7"); }\n'
    build(project(tmp_path, "targets: {os: freebsd, arch: amd64}", files={"demo.c": source}))
    [library] = read_binaries(tmp_path / "dist/variants/cpu-freebsd-x86_64/libdemo.so")
    assert library.needed == ("libc.so.7",)


@pytest.mark.parametrize(
    ("target", "tag", "pypi_takes_it"),
    [
        ("os: linux, arch: armv5", "linux_armv5tel", False),
        ("os: linux, arch: armv6", "linux_armv6l", True),
        ("os: linux, arch: armv6, libc: musl", "musllinux_1_2_armv6l", False),
        ("os: linux, arch: loong64", "manylinux_2_36_loongarch64", False),
        ("os: linux, arch: mips64", "linux_mips64", False),
        ("os: linux, arch: ppc64", "manylinux_2_28_ppc64", True),
        ("os: freebsd, arch: x86_64, freebsd: 14.3", "freebsd_14_3_release_amd64", False),
        ("os: pyodide, arch: wasm32", "pyemscripten_2025_0_wasm32", True),
        ("os: pyodide, arch: wasm32, pyodide: 2026_0", "pyemscripten_2026_0_wasm32", True),
    ],
)
def test_check_says_where_pypi_has_no_tag(target, tag, pypi_takes_it):
    spec = f"targets: {{{target}}}\n{PUBLISHED}"
    assert [file.platform_tag for file in plan_of(spec % "").files if file.platform_tag] == [tag]
    assert [finding.rule for finding in findings_of(spec % "")] == (
        [] if pypi_takes_it else ["pypi-platform"]
    )
    assert not findings_of(spec % ", to: pages")


@pytest.mark.parametrize(
    ("target", "listed"),
    [("os: ios, arch: arm64", "freebsd, pyodide"), ("os: linux, arch: m68k", "loongarch64")],
)
def test_an_unknown_name_gets_the_supported_ones(target, listed):
    [finding] = findings_of(f"targets: {{{target}}}")
    assert listed in finding.help
    assert "declare" in finding.help
    assert "did you mean" not in finding.help


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("platforms: {aix: }\ntargets: {os: aix, arch: ppc64}", "need `command` and `runner`"),
        ("platforms: {darwin: }\ntargets: {os: linux, arch: x64}", "macos is built in"),
        (
            "platforms: {a: {architectures: z80}}\ntargets: {os: linux, arch: z80}",
            "linux does not run on z80",
        ),
        ("platforms: {a: {library: x.so}}\ntargets: {os: linux, arch: x64}", "a file name with `{name}`"),
    ],
)
def test_a_faulty_declaration_is_explained(spec, message):
    [finding] = findings_of(spec)
    assert message in finding.message


@pytest.mark.slow
def test_declared_platforms_are_wired_built_and_packed(tmp_path):
    packages = """packages:
      jars: {type: jar, coordinates: a.b:demo, loader: true}
      py: {type: wheel, loader: true}
      zips: {type: archive}
    """
    # No reader here knows these bytes, which start as a 64-bit XCOFF file does.
    script = r'printf "\001\367 library $BITS" > "$1/libdemo.$2"'
    files = {"matrix.yaml": spec_text(DECLARED + packages), "build.sh": script, ".gitignore": "dist/"}
    root = write_files(tmp_path, files)
    nativeship("generate", cwd=root)
    nativeship("check", cwd=root)
    jobs = yaml.safe_load((root / ".github/workflows/nativeship.yml").read_text())["jobs"]
    assert jobs["build-cpu-solaris-sparcv9"]["runs-on"] == ["self-hosted", "solaris"]
    assert "sparcv9" in (root / "packaging/VARIANTS.md").read_text()
    assert '"sunos"' in next(root.glob("packaging/**/NativeLoader.java")).read_text()

    commit_all(root)
    assert "it needs aix" in build(root, expect=1).stdout
    build(root, "--only", "*")
    manifest = json.loads((root / "dist/variants/cpu-aix-ppc64/manifest.json").read_text())
    assert [(file["path"], file["library"]) for file in manifest["files"]] == [("libdemo.a", True)]
    need("javac", "mvn")
    nativeship("package", cwd=root)
    [jar] = root.glob("dist/packages/**/*-solaris-sparcv9.jar")
    [library] = [name for name in zipfile.ZipFile(jar).namelist() if name.endswith("libdemo.so")]
    assert zipfile.ZipFile(jar).read(library).endswith(b"library 64")
    assert list(root.glob("dist/packages/**/demo-1.0.0-py3-none-aix_7205_2148_64.whl"))
