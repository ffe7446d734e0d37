import os
from pathlib import Path

import pytest

from nativeship.build.manifest import read_manifest
from nativeship.buildsystems.cargo.options import cpu_flags, rust_target
from nativeship.formats.binaries import read_binaries
from nativeship.plan.make import load_plan
from nativeship.registry import PLATFORMS
from tests.support.builds import HOST, build, build_errors, call, on_x86_linux
from tests.support.ndk import ndk_environment
from tests.support.plans import plan_of, spec_text
from tests.support.tools import commit_all, nativeship, nativeship_json, need, run, write_files

pytestmark = on_x86_linux

MANIFEST = """
[package]
name = "demo-ffi"
version = "1.2.3"
edition = "2021"
[lib]
crate-type = ["cdylib"]
[features]
opencl = []
fast = []
"""
SOURCE = """
#[no_mangle]
pub extern "C" fn demo() -> i32 {
    let table: i32 = include_str!("../table.txt").trim().parse().unwrap();
    let march = 10 * cfg!(target_feature = "avx2") as i32;
    table + march + 100 * cfg!(feature = "fast") as i32 + 1000 * cfg!(own) as i32
}
"""
TARGET = "targets: {os: linux, arch: x86_64}\n"


def crate(root, spec=None, files=None):
    need("cargo", "cc")
    own = {
        "rust/Cargo.toml": MANIFEST,
        "rust/src/lib.rs": SOURCE,
        "rust/table.txt": "1",
        ".gitignore": "dist/",
    }
    matrix = {"matrix.yaml": spec_text(f"build: {{system: cargo, source: rust}}\n{spec}")} if spec else {}
    commit_all(write_files(root, own | matrix | (files or {})))
    return root


def answer(root, id=HOST):
    return int(call(root / f"dist/variants/{id}/libdemo_ffi.so", "lib.demo()"))


def test_rustc_knows_the_target_of_every_port():
    ports = [
        (name, arch) for name, each in PLATFORMS.items() for arch in each.facts.ports if arch != "universal2"
    ]
    targets = [f"{{os: {name}, arch: {arch}}}" for name, arch in ports]
    targets += [
        "{os: linux, libc: musl, arch: [x86_64, arm]}",
        "{os: windows, arch: [x86, aarch64], toolchain: zig, id: 'z{arch}'}",
    ]
    known = set(run(need("rustc"), "--print", "target-list").stdout.split())
    assert set(map(rust_target, plan_of(f"targets: [{', '.join(targets)}]").variants)) - known == set()


@pytest.mark.parametrize(
    ("arch", "march", "feature"),
    [
        ("x86_64", "x86-64-v2+bmi", "bmi1"),
        ("aarch64", "armv9.2-a+memtag+fp16", "fhm"),
        ("x86", "pentium4+avx", "avx"),
    ],
)
def test_rustc_takes_the_flags_of_a_march_without_a_complaint(arch, march, feature):
    (variant,) = plan_of(f"targets: {{os: linux, arch: {arch}, march: {march}}}").variants
    done = run(need("rustc"), "--print", "cfg", "--target", rust_target(variant), *cpu_flags(variant))
    assert f'target_feature="{feature}"' in done.stdout
    assert "unknown" not in done.stderr


@pytest.mark.parametrize("env", [{}, {"RUSTFLAGS": "--cfg own"}], ids=["config", "environment"])
def test_march_features_and_the_projects_own_flags_all_reach_rustc(tmp_path, env):
    spec = "backends: {fast: {features: fast}}\n"
    spec += "targets: {os: linux, arch: x86_64, march: x86-64-v3, backend: fast}"
    root = crate(
        tmp_path / "a b", spec, {} if env else {"rust/.cargo/config.toml": '[build]\nrustflags = "--cfg own"'}
    )
    assert "checkout-path" not in build(root, env=env).stderr
    assert answer(root, "fast-linux-x86_64-x86-64-v3") == 1111


def test_what_it_read_is_recorded(tmp_path):
    build(root := crate(tmp_path, TARGET, {"java/A.java": ""}))
    (variant,) = load_plan(root).variants
    read = read_manifest(root, variant).sources.tracked
    assert read.keys() >= {"rust/table.txt", "rust/src/lib.rs", "rust/Cargo.toml"}
    assert "java/A.java" not in read
    os.utime(write_files(root, {"rust/table.txt": "2"}) / "rust/table.txt", (1e9, 1e9))
    build(root)
    assert answer(root) == 2


def test_a_crate_with_no_shared_library_is_told_what_to_add(tmp_path):
    root = crate(tmp_path, TARGET, {"rust/Cargo.toml": MANIFEST.replace("cdylib", "rlib")})
    assert 'crate-type = ["cdylib"]' in build_errors(root)[0]["help"]


def test_init_recognises_the_crate(tmp_path):
    nativeship("init", cwd=crate(tmp_path))
    plan = load_plan(tmp_path)
    settings = plan.variants[0].settings
    assert (settings.system, settings.source, settings.libraries) == ("cargo", "rust", ("demo_ffi",))
    assert (nativeship_json("plan", cwd=tmp_path)["version"], list(plan.spec.backends)) == (
        "1.2.3",
        ["opencl"],
    )


@pytest.mark.slow
def test_zig_links_it_for_an_older_glibc(tmp_path):
    need("cargo-zigbuild")
    build(root := crate(tmp_path, "targets: {os: linux, arch: x86_64, toolchain: zig, glibc: 2.17}"))
    assert answer(root) == 1


def test_android_gets_its_api_level_and_page_size(tmp_path):
    bare = "#![no_std]\n#[panic_handler] fn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
    bare += '#[no_mangle] pub extern "C" fn demo() -> i32 { 1 }'
    files = {"rust/src/lib.rs": bare, "rust/Cargo.toml": f'{MANIFEST}[profile.release]\npanic = "abort"'}
    root = crate(tmp_path, "targets: {os: android, abi: arm64-v8a, api: 28}", files)
    if not (
        Path(run("rustc", "--print", "sysroot").stdout.strip()) / "lib/rustlib/aarch64-linux-android"
    ).is_dir():
        need("rust-std-aarch64-linux-android")
    build(root, env=ndk_environment())
    (binary,) = read_binaries(root / "dist/variants/cpu-android-aarch64/libdemo_ffi.so")
    assert (binary.system, binary.minimum, binary.page_size) == ("android", "28", 16384)
