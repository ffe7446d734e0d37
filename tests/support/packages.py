"""Projects whose variants are already built, for tests of packaging and of the loaders."""

import zipfile
from pathlib import Path

from nativeship.build.manifest import describe, write_manifest
from nativeship.facts.platforms import library_file
from nativeship.model.packages import helper_libraries
from nativeship.package.make import make_packages
from nativeship.plan.fingerprint import fingerprints
from nativeship.plan.make import load_plan
from tests.support.plans import spec_text
from tests.support.tools import need, run, write_files

JAVA = {
    "java/com/example/demo/Demo.java": """
package com.example.demo;

/** Calls the native library. */
public class Demo {
    static native int sum();

    public static void main(String[] arguments) {
        System.out.println(NativeLoader.chosen() + " " + sum());
        System.err.println(NativeLoader.explain());
    }
}
"""
}
PYTHON = {
    "python/demo/__init__.py": "",
    "python/demo/__main__.py": """
import sys
from . import native_loader
print(native_loader.chosen(), native_loader.load("demo").demo_sum())
print(native_loader.explain(), file=sys.stderr)
""",
}

# Vectorised, so that a build for a newer CPU really dies on an older one.
_HELPER = """
signed char numbers[256] = {2, 3, 4, 3, 2};
int helper(void) { int sum = 0; for (int i = 0; i < 256; i++) sum += numbers[i] * numbers[i]; return sum; }
"""
_DEMO = """
int helper(void);
int demo_sum(void) { return helper(); }
int Java_com_example_demo_Demo_sum(void *env, void *type) { return helper(); }
"""


def invented(variant, folder):
    """Files with the names of libraries, for tests that run none."""
    name = library_file("demo", variant.os)
    write_files(folder, {name: f"the code of {variant.id}\n" * 50})
    return [name]


def compiled(variant, folder):
    """A real library that needs a second one. It returns 42."""
    compiler = need("aarch64-linux-gnu-gcc" if variant.arch == "aarch64" else "gcc")
    write_files(folder, {"helper.c": _HELPER, "demo.c": _DEMO})
    common = [compiler, "-shared", "-fPIC", "-O3", f"-march={variant.cpu}", "-Wl,-rpath,$ORIGIN"]
    helper = "libhelper.so" if variant.os == "android" else "libhelper.so.1"
    run(*common, "helper.c", f"-Wl,-soname,{helper}", "-o", helper, cwd=folder)
    run(*common, "demo.c", helper, "-Wl,-soname,libdemo.so", "-o", "libdemo.so", cwd=folder)
    return [helper, "libdemo.so"]


def built_project(root, body, files=None, build=invented):
    """Writes the spec and `files`, and lets `build` fill each variant's folder. Returns the plan."""
    write_files(root, {"matrix.yaml": spec_text(body), "LICENSE": "The licence.\n", **(files or {})})
    plan = load_plan(root)
    current = fingerprints(plan, plan.variants, root)
    for variant in plan.variants:
        folder = root / variant.out_dir
        built = [describe(folder, name, Path(name).stem != "tool") for name in build(variant, folder)]
        for name in map(variant.platform.facts.library_file, helper_libraries(plan, variant)):
            if not (folder / name).exists():
                write_files(folder, {name: "a helper library\n"})
            built.append(describe(folder, name, False))
        write_manifest(root, variant, current[variant.id], built)
    return plan


def packaged(root, body, files=None, build=invented):
    """The folder of the packages."""
    make_packages(built_project(root, body, files, build), root)
    return root / "dist" / "packages"


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}
