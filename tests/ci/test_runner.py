"""`nativeship ci` on a runner that lacks things. Its package managers are scripts that record their calls."""

import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from nativeship import __version__
from nativeship.ci.downloads import unpack_cuda
from nativeship.ci.reuse import Reuse
from nativeship.core.findings import Failure
from nativeship.plan.installs import sdk_of
from nativeship.plan.make import load_plan
from tests.support.plans import plan_of, spec_text
from tests.support.tools import commit_all, nativeship, need, write_files

ANDROID = "targets: {os: android, abi: arm64-v8a, ndk: r28c}"
NDK = "28.2.13676358"
SDKMANAGER = "sdk/cmdline-tools/latest/bin/sdkmanager"


class Runner:
    def __init__(self, folder):
        self.folder = folder
        for program in ("apt-get", "python"):
            self.provide(f"bin/{program}")
        (folder / "bin" / "git").symlink_to(need("git"))

    def provide(self, path, status=0):
        script = f'#!/bin/sh\necho "${{0##*/}} $*" >> "{self.folder}/calls"\nexit {status}\n'
        (write_files(self.folder, {path: script}) / path).chmod(0o755)

    def set_up(self, body, ref="refs/heads/main", version=__version__, expect=0, **variables):
        root = write_files(self.folder / "repository", {"matrix.yaml": spec_text(body)})
        commit_all(root)
        env = {
            **{f"GITHUB_{name}": self.folder / name for name in ("PATH", "ENV", "OUTPUT")},
            "GITHUB_JOB": load_plan(root).variants[0].job,
            "GITHUB_EVENT_NAME": "push",
            "GITHUB_REF": ref,
            "RUNNER_TEMP": self.folder,
            "ANDROID_HOME": self.folder / "sdk",
            "PATH": self.folder / "bin",
            **variables,
        }
        done = nativeship("ci", "setup", "--generated-by", version, cwd=root, env=env, expect=expect)
        return done.stdout + done.stderr

    def read(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


def test_the_pinned_ndk_is_installed_only_where_it_is_missing(runner):
    runner.provide(SDKMANAGER)
    runner.set_up(ANDROID)
    write_files(runner.folder, {f"sdk/ndk/{NDK}/source.properties": ""})
    runner.set_up(ANDROID)
    assert runner.read("calls").count(f"sdkmanager --install ndk;{NDK}\n") == 1
    assert f"ANDROID_NDK_HOME={runner.folder}/sdk/ndk/{NDK}\n" in runner.read("ENV")


def test_a_cross_build_with_a_test_gets_its_compiler_and_qemu(runner):
    runner.set_up("targets: {os: linux, arch: s390x, test: [ctest]}")
    apt = [line.split()[-1] for line in runner.read("calls").splitlines() if line.startswith("apt-get")]
    assert apt == ["-q", "strace", "g++-s390x-linux-gnu", "qemu-user", "ccache"]


@pytest.mark.parametrize(("setup", "installed"), [("[]", True), ("[run: own]", False)])
def test_an_sdk_comes_with_the_toolchain_unless_the_users_steps_come_first(runner, setup, installed):
    runner.set_up(f"targets: {{os: linux, arch: x86_64, backend: vulkan, setup: {setup}}}")
    assert ("shaderc" in runner.read("calls")) == installed


@pytest.mark.parametrize(
    ("source", "release"), [("from: java", 17), ("from: java, java-release: 22", 25), ("from: pom.xml", 21)]
)
def test_packaging_gets_the_oldest_jdk_that_will_do(runner, source, release):
    pom = """<project xmlns="http://maven.apache.org/POM/4.0.0">
      <properties><jdk>21</jdk></properties>
      <build><plugins><plugin>
        <artifactId>maven-compiler-plugin</artifactId><configuration><release>${jdk}</release></configuration>
      </plugin></plugins></build>
    </project>"""
    write_files(runner.folder / "repository", {"pom.xml": pom})
    homes = {f"JAVA_HOME_{each}_X64": f"/jdk{each}" for each in (8, 17, 21, 25)}
    body = f"{ANDROID}\npackages: {{jars: {{type: jar, coordinates: com.example:demo, {source}}}}}"
    runner.set_up(body, GITHUB_JOB="package", JAVA_HOME="/jdk17", **homes)
    assert runner.read("ENV") == f"JAVA_HOME=/jdk{release}\n"


def test_a_failed_install_fails_the_job_unless_the_tool_is_optional(runner):
    runner.provide("bin/apt-get", status=100)
    assert "::warning title=install::installing ccache failed" in runner.set_up(
        "targets: {os: linux, arch: x86_64}"
    )
    assert "installing cross failed" in runner.set_up("targets: {os: linux, arch: s390x}", expect=1)


def test_a_source_that_apt_cannot_update_fails_no_job(runner):
    runner.provide("bin/apt-get", status='$([ "$1" = update ] && echo 100)')
    runner.set_up("targets: {os: linux, arch: s390x}")
    assert "g++-s390x-linux-gnu" in runner.read("calls")


def test_a_runner_with_no_sdkmanager_gets_a_warning(runner):
    assert "::warning title=install::cannot install ndk" in runner.set_up(ANDROID)


def test_a_release_gets_no_cache_keys(runner):
    runner.provide("bin/ccache")
    runner.set_up(
        "targets: {os: linux, arch: x86_64}\npublish: {release: {to: github}}", ref="refs/tags/v1.0.0"
    )
    assert "NATIVESHIP_CCACHE_KEY" not in runner.read("ENV")
    assert "NATIVESHIP_CACHE_KEY=\n" in runner.read("ENV")
    assert "CCACHE_DISABLE=1" in runner.read("ENV")


def test_another_version_than_the_one_that_generated_the_workflow_is_refused(runner):
    assert "nativeship 0.0.1 generated this workflow" in runner.set_up(ANDROID, version="0.0.1", expect=1)


def test_a_tag_for_another_version_fails_before_any_build(tmp_path):
    write_files(tmp_path, {"matrix.yaml": spec_text(ANDROID + "\npublish: {release: {to: github}}")})
    env = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/tags/v2.0.0"}
    assert "the tag is v2.0.0" in nativeship("ci", "plan", cwd=tmp_path, env=env, expect=1).stderr


def test_outside_github_it_says_what_to_run(tmp_path):
    write_files(tmp_path, {"matrix.yaml": spec_text(ANDROID)})
    assert "nativeship ship" in nativeship("ci", "plan", cwd=tmp_path, expect=1).stderr


@pytest.mark.parametrize(
    ("files", "why"),
    [
        ({}, None),
        ({"source.c": "edited"}, "other inputs"),
        ({"OUT/libdemo.so": "cut"}, "damaged"),
        ({"OUT/manifest.json": '{"format": 1, "id'}, "damaged"),
        ({"OUT/manifest.json": "[]"}, "damaged"),
    ],
)
def test_only_a_whole_and_current_build_is_passed_on(tmp_path, files, why):
    need("cc")
    spec = 'targets: {os: linux, arch: x86_64, command: [cc, -shared, source.c, -o, "{out}/libdemo.so"]}'
    commit_all(write_files(tmp_path, {"matrix.yaml": spec_text(spec), "source.c": "int answer;"}))
    nativeship("build", cwd=tmp_path)
    plan = load_plan(tmp_path)
    folder = plan.variants[0].out_dir
    write_files(tmp_path, {path.replace("OUT", folder): text for path, text in files.items()})
    (decision,) = Reuse(plan, tmp_path, is_release=False).verify()
    assert why in decision.why_built if why else not decision.why_built
    assert (tmp_path / folder).exists() == (not why)


@pytest.mark.parametrize(("setting", "sdk"), [("glibc: 2.28", "cuda"), ("container: own/image", None)])
def test_cuda_is_installed_for_a_manylinux_image_but_not_for_the_users_own(setting, sdk):
    (variant,) = plan_of(f"targets: {{os: linux, arch: x86_64, backend: cuda, {setting}}}").variants
    assert sdk_of(variant) == sdk


def test_cudas_archives_are_checked_and_merged(tmp_path):
    served, listed = tmp_path / "served", {}
    for name, path in {"nvcc": "bin/nvcc", "cudart": "lib/libcudart.so"}.items():
        archive = shutil.make_archive(
            served / name, "xztar", write_files(tmp_path / name, {f"top/{path}": name})
        )
        entry = {
            "relative_path": f"{name}.tar.xz",
            "sha256": hashlib.sha256((served / archive).read_bytes()).hexdigest(),
        }
        listed[name] = dict.fromkeys(["linux-x86_64", "linux-sbsa"], entry)
    write_files(served, {"manifest.json": json.dumps(listed)})
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        manifest = f"http://127.0.0.1:{server.server_port}/manifest.json"
        toolkit = write_files(tmp_path / "runner", {"x": ""}) / "cuda"
        unpack_cuda(manifest, list(listed), toolkit)
        write_files(served, {"nvcc.tar.xz": "other bytes"})
        with pytest.raises(Failure, match="digest"):
            unpack_cuda(manifest, ["nvcc"], toolkit)
        server.shutdown()
    assert [(toolkit / path).read_text() for path in ("bin/nvcc", "lib64/libcudart.so")] == ["nvcc", "cudart"]


@pytest.mark.parametrize(
    ("backends", "size"), [("cpu", "500M"), ("[cpu, opencl]", "1000M"), ("cuda", "3000M")]
)
def test_the_compiler_cache_has_room_for_the_jobs_variants(runner, backends, size):
    for program in ("ccache", "nvcc"):
        runner.provide(f"bin/{program}")
    runner.set_up(f"targets: {{os: linux, arch: x86_64, group: all, backend: {backends}}}")
    assert f"CCACHE_MAXSIZE={size}\n" in runner.read("ENV")


def test_a_groups_release_starts_with_an_empty_compiler_cache_that_is_not_saved(runner):
    runner.provide("bin/ccache")
    left_over = write_files(runner.folder / "repository", {"dist/ccache/entry": ""}) / "dist/ccache/entry"
    body = "targets: {os: linux, arch: x86_64, group: all, backend: [cpu, vulkan]}"
    runner.set_up(body + "\npublish: {release: {to: github}}", ref="refs/tags/v1.0.0")
    assert "CCACHE_DIR=" in runner.read("ENV") and "CCACHE_DISABLE" not in runner.read("ENV")
    assert not left_over.exists() and "NATIVESHIP_CCACHE_KEY" not in runner.read("ENV")
