"""Four backends with a common core, Brotli or yaml-cpp: in one group, and in four separate builds."""

import shlex
import shutil
import sys
from functools import partial

from benchmarks import cpu_time
from benchmarks.harness import Comparison
from nativeship.core.files import sha256_of
from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.sources import from_debian, unpacked
from tests.support.tools import commit_all, nativeship, run, write_files

GOAL = 1 / 0.4
# Every bash reads this first, and then logs the CPU time of each build command.
TIMER = f"""nativeship() {{
  case " $* " in
    *" build "*) {shlex.join([sys.executable, "-I", cpu_time.__file__])} "$TIMES" nativeship "$@" ;;
    *) command nativeship "$@" ;;
  esac
}}"""
SPEC = """
build: {group: GROUP, defines: {BACKEND: "{backend}"}}
backends: {threads: {}}
targets: {os: linux, arch: x86_64, backend: [cpu, threads, opencl, vulkan]}
packages: {downloads: {type: archive}}
publish: {release: {to: local}}
"""
SOURCES = {
    ".gitignore": "dist/\n",
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(demo C)
file(GLOB core c/common/*.c c/dec/*.c c/enc/*.c)
add_library(demo SHARED ${core} ${BACKEND}.c)
target_include_directories(demo PRIVATE c/include ${CMAKE_BINARY_DIR})
target_compile_definitions(demo PRIVATE BACKEND_${BACKEND})
target_link_libraries(demo m $<$<STREQUAL:${BACKEND},opencl>:OpenCL> $<$<STREQUAL:${BACKEND},vulkan>:vulkan>)
""",
    "cpu.c": "int backend(void) { return 0; }\n",
    "threads.c": "#include <pthread.h>\nlong backend(void) { return pthread_self(); }\n",
    "opencl.c": "#include <CL/cl.h>\nint backend(cl_uint *n) { return clGetPlatformIDs(0, 0, n); }\n",
    "vulkan.c": "#include <vulkan/vulkan.h>\nint api(void *n) { return vkEnumerateInstanceVersion(n); }\n",
}
IN_CPP = SOURCES | {
    "CMakeLists.txt": SOURCES["CMakeLists.txt"]
    .replace("demo C)", "demo C CXX)")
    .replace("c/common/*.c c/dec/*.c c/enc/*.c", "c/src/*.cpp")
}


def measure(scratch):
    cores = {"Brotli": (brotli(scratch), SOURCES), "yaml-cpp": (from_debian(scratch, "yaml-cpp"), IN_CPP)}
    ways = {"locally": build_locally, "in a release under act": release_under_act}
    return [
        compare(scratch / name, f"around {name}, {where}", build, *core)
        for name, core in cores.items()
        for where, build in ways.items()
    ]


def brotli(scratch):
    download = ["download", "--no-deps", "--no-binary=brotli", "--dest=sdist", "brotli==1.1.0"]
    run(sys.executable, "-m", "pip", *download, cwd=scratch)
    return unpacked(scratch / "sdist", "*.tar.gz") / "c"


def compare(scratch, where, build, core, files):
    roots = (project(scratch / f"{build.__name__}-{group}", core, files, group) for group in ("all", "null"))
    (grouped, ours), (separate, theirs) = map(partial(timed, build), roots)
    assert len(ours) == 4 and ours == theirs, "the libraries differ"
    note = f"CPU time of the build commands: {grouped / separate:.1%}. The same bytes"
    return Comparison(f"Build four backends {where}", grouped, "Without `group`", separate, GOAL, note)


def project(root, core, files, group):
    shutil.copytree(core, root / "c")
    write_files(root, {**files, "matrix.yaml": spec_text(SPEC.replace("GROUP", group))})
    nativeship("generate", cwd=root)
    commit_all(root)
    run("git", "tag", "v1.0.0", cwd=root)
    return root


def timed(build, root):
    """The CPU seconds of the build commands, with strace and the audit, and each library's digest."""
    folder = write_files(root.with_name(f"{root.name}-run"), {"timer.sh": TIMER})
    output = build(root, folder, {"BASH_ENV": folder / "timer.sh", "TIMES": folder / "times"})
    digests = {each.parent.name: sha256_of(each) for each in output.rglob("libdemo.so")}
    return sum(map(float, (folder / "times").read_text().split())), digests


def build_locally(root, folder, env):
    """Separate CI jobs share no cache, so the user's own ccache must not serve the separate builds."""
    separate = {"CCACHE_DISABLE": 1} if root.name.endswith("null") else {}
    run(
        "bash",
        write_files(folder, {"step.sh": "nativeship build\n"}) / "step.sh",
        cwd=root,
        env=env | separate,
    )
    return root / "dist/variants"


def release_under_act(root, folder, env):
    return Act(root, folder, env=env).push("refs/tags/v1.0.0").expect(publish_release="success").artifacts
