import json

from nativeship.buildsystems.cmake.presets import preset_files
from nativeship.model.version import UNRESOLVED
from nativeship.plan.make import make_plan
from nativeship.render.templating import NOTICE
from nativeship.spec.load import load_spec
from tests.support.builds import call, copy_of_demo, on_x86_linux, project
from tests.support.ndk import ndk_environment
from tests.support.plans import plan_of
from tests.support.tools import REPOSITORY, need, run, write_files

PRESETS_FILE = "packaging/CMakePresets.json"


def with_presets(root, source):
    """Write the presets, and include them from the source folder as the manual says."""
    presets = preset_files(make_plan(load_spec(root), UNRESOLVED).variants, NOTICE, "packaging")
    including = {"version": 4, "include": [str(root / PRESETS_FILE)]}
    write_files(root, {**presets, f"{source}/CMakeUserPresets.json": json.dumps(including)})
    return root / source


@on_x86_linux
def test_cmake_builds_the_demos_presets(tmp_path):
    need("cmake", "ninja")
    source = with_presets(copy_of_demo(tmp_path / "my demo"), "examples/dotq")
    for id in ("cpu-android-aarch64-armv8_2-a-dotprod", "opencl-linux-x86_64"):
        run("cmake", "--preset", id, cwd=source, env=ndk_environment())
        run("cmake", "--build", "--preset", id, cwd=source)
    built = tmp_path / "my demo/dist/presets"
    assert b"cpu-dotprod" in (built / "cpu-android-aarch64-armv8_2-a-dotprod/libdotq.so").read_bytes()
    assert call(built / "opencl-linux-x86_64/libdotq.so", "text(lib.dotq_backend)") == "opencl"


@on_x86_linux
def test_values_keep_their_meaning(tmp_path):
    spec = """
        build:
          env: {GREETING: "${GREETING} there"}
          defines: {TEXT:STRING: "$ORIGIN;${{ x }};$env{{y}};${GREETING}"}
          cflags: ['-DVALUE="${GREETING} $5"']
        targets: [{os: linux, arch: x86_64}]
    """
    root = with_presets(project(tmp_path, spec, files={"demo.c": "char *value(void) { return VALUE; }"}), ".")
    run("cmake", "--preset", "cpu-linux-x86_64", cwd=root, env={"GREETING": "hi"})
    run("cmake", "--build", "--preset", "cpu-linux-x86_64", cwd=root)
    built = root / "dist/presets/cpu-linux-x86_64"
    assert "TEXT:STRING=$ORIGIN;${{ x }};$env{y};hi there\n" in (built / "CMakeCache.txt").read_text()
    assert call(built / "libdemo.so", "text(lib.value)") == "hi there $5"


def test_cmake_reads_the_presets_of_a_large_spec(tmp_path):
    write_files(tmp_path, {"matrix.yaml": (REPOSITORY / "tests/support/specs/many.yaml").read_text()})
    listed = run(need("cmake"), "--list-presets=all", cwd=with_presets(tmp_path, ".")).stdout
    assert '"cpu-linux-x86_64"' in listed
    assert NOTICE in (tmp_path / PRESETS_FILE).read_text()[:400]


def test_a_command_has_no_preset():
    (variant,) = plan_of("targets: [{os: linux, arch: x86_64, command: [make]}]").variants
    assert variant.build_system.generated_files([variant], NOTICE, "packaging") == {}
