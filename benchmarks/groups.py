"""Four backends with Brotli as their common core: in one group, and in four separate builds."""

import hashlib
import re
import resource
import shutil
import sys

import click

from benchmarks.harness import Comparison
from tests.support.act import Act
from tests.support.plans import spec_text
from tests.support.tools import commit_all, nativeship, run, write_files

GOAL = 1 / 0.4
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


def measure(scratch):
    run(
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--no-binary=brotli",
        "brotli==1.1.0",
        cwd=scratch,
    )
    shutil.unpack_archive(next(scratch.glob("*.tar.gz")), scratch / "sdist")
    (core,) = scratch.glob("sdist/*/c")
    comparisons = []
    for where, build in (("locally", build_locally), ("in a release under act", release_under_act)):
        results = []
        for group in ("all", "null"):
            root, start = project(scratch / f"{build.__name__}-{group}", core, group), cpu_seconds()
            results.append((*build(root, group), cpu_seconds() - start))
        (grouped, ours, our_cpu), (separate, theirs, their_cpu) = results
        assert len(ours) == 4 and ours == theirs, "the libraries differ"
        note = f"The same bytes. CPU time of the whole run: {our_cpu:.1f} s against {their_cpu:.1f} s"
        comparisons.append(
            Comparison(f"Build four backends {where}", grouped, "No `group`", separate, GOAL, note)
        )
    return comparisons


def project(root, core, group):
    shutil.copytree(core, root / "c")
    write_files(root, {**SOURCES, "matrix.yaml": spec_text(SPEC.replace("GROUP", group))})
    nativeship("generate", cwd=root)
    commit_all(root)
    run("git", "tag", "v1.0.0", cwd=root)
    return root


def build_locally(root, group):
    """Without a group, the user's own ccache would be used, which separate CI jobs do not have."""
    log = nativeship("build", cwd=root, env={"CCACHE_DISABLE": 1} if group == "null" else {}).stdout
    return build_seconds(log), digests(root / "dist/variants")


def release_under_act(root, _):
    github = Act(root, root.with_name(f"{root.name}-github"), concurrent_jobs=1)
    result = github.push("refs/tags/v1.0.0").expect(publish_release="success")
    return build_seconds(result.log), digests(result.artifacts)


def build_seconds(log):
    """What the four builds report, with configuring, linking and the audit."""
    return sum(map(float, re.findall(r"built \S+ in ([\d.]+) s", click.unstyle(log))))


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def digests(folder):
    libraries = folder.rglob("libdemo.so")
    return {path.parent.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in libraries}
