import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nativeship.audit.against import compare
from nativeship.audit.claim import Claim
from nativeship.audit.files import audit_files
from nativeship.audit.jni import check_native_methods
from nativeship.audit.native_methods import jni_methods
from tests.support.binaries import (
    android,
    defining,
    dll,
    elf,
    findings,
    macho,
    only_error,
    only_warning,
    rules,
    zipped,
)
from tests.support.tools import need, run, write_files

SOURCES = {
    "Demo.java": """package org.my_lib;
        public class Demo {
            static final long BIG = 1L << 40; static final double HALF = 0.5;
            Runnable task = () -> {};
            static native int add(int a, int b);
            native void close();
        }""",
    "Odd.java": """package org.my_lib;
        class Odd {
            native void put(String[] all); native void put(long one); native void gr\\u00f6\\u00dfe_();
            static class Inner { native void run(); }
        }""",
    "Native.java": "package com.sun.jna; public interface Native { static void register(String s) {} }",
    "Direct.java": 'class Direct { static { com.sun.jna.Native.register("c"); } static native int pid(); }',
}
ADD, CLOSE = "Java_org_my_1lib_Demo_add", "Java_org_my_1lib_Demo_close"
DEMO = "org/my_lib/Demo.class"


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("classes"), SOURCES)
    run(need("javac"), "-d", ".", "-h", "headers", *SOURCES, cwd=folder)
    return folder


def jar(folder, classes, x86, arm):
    members = {
        DEMO: classes / DEMO,
        "linux-x86_64/libdemo.so": elf(folder / "libx.so", "x86_64", x86),
        "linux-aarch64/libdemo.so": elf(folder / "liba.so", "aarch64", arm),
    }
    return zipped(folder / "demo-1.0.jar", members)


def test_the_symbols_are_those_that_javac_declares(classes):
    headers = "".join(path.read_text() for path in classes.glob("headers/org*.h"))
    declared = set(re.findall(r"JNICALL (\w+)", headers))
    methods = list(jni_methods(path.read_bytes() for path in classes.rglob("*.class")))
    assert len(methods) == len(declared) == 6
    assert all(declared.intersection(method.symbols) for method in methods)


def test_a_method_that_one_platform_lacks(tmp_path, classes):
    assert findings(jar(tmp_path, classes, defining(ADD, CLOSE), defining(ADD, f"{CLOSE}__"))) == []
    finding = only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD, CLOSE), defining(ADD)))
    assert finding.message == "no library for linux aarch64 implements 1 native method: org.my_lib.Demo.close"


def test_a_method_that_is_tied_to_no_cpu_and_no_system(tmp_path, classes):
    members = {DEMO: classes / DEMO}
    for arch, symbols in {"x86_64": [ADD, CLOSE], "aarch64": [ADD, CLOSE], "i686": [ADD]}.items():
        members[f"linux-{arch}/libdemo.so"] = elf(tmp_path / f"{arch}.so", arch, defining(*symbols))
    assert "linux x86 " in only_error("jni-symbol", zipped(tmp_path / "demo.jar", members)).message


def test_a_class_that_catches_the_error_may_do_without_a_method(tmp_path):
    source = """package org.my_lib; class Demo { native int add(); native void close();
        void end() { try { close(); } catch (UnsatisfiedLinkError absent) {} } }"""
    run(need("javac"), "-d", ".", "Demo.java", cwd=write_files(tmp_path, {"Demo.java": source}))
    older = defining(ADD, *(f"{ADD}Old{number}" for number in range(3)))
    only_warning("jni-symbol", jar(tmp_path, tmp_path, defining(ADD, CLOSE), older))


def test_a_library_from_older_sources(tmp_path, classes):
    older = defining(ADD, *(f"{ADD}Old{number}" for number in range(3)))
    only_error("jni-symbol", jar(tmp_path, classes, defining(ADD, CLOSE), older))


def test_a_method_that_every_platform_lacks_may_be_unused_in_a_foreign_jar(tmp_path, classes):
    only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD), defining(ADD)))
    content, variants = [(classes / DEMO).read_bytes()], {"cpu-linux-aarch64": [tmp_path / "liba.so"]}
    (finding,) = check_native_methods(content, variants)
    assert finding.severity == "error" and "cpu-linux-aarch64" in finding.message
    assert check_native_methods(content, variants, optional=["*.Demo.close"]) == []
    elf(tmp_path / "liba.so", source=defining(ADD, CLOSE))
    assert check_native_methods(content, variants) == []


def test_a_variant_that_exports_nothing(tmp_path, classes):
    variants = {
        "linux": [elf(tmp_path / "liba.so", source=defining(ADD, CLOSE))],
        "windows": [dll(tmp_path / "a.dll")],
    }
    assert rules(check_native_methods([(classes / DEMO).read_bytes()], variants)) == ["jni-symbol"]


def test_a_class_for_one_system(tmp_path, classes):
    odd = [method.symbols[1] for method in jni_methods([(classes / "org/my_lib/Odd.class").read_bytes()])]
    everything = [ADD, CLOSE, *odd]
    members = {name: classes / name for name in (DEMO, "org/my_lib/Odd.class")}
    members["windows-x86_64/demo.dll"] = dll(
        tmp_path / "a.dll", source=defining(*everything), exports=everything
    )

    def with_linux(*symbols):
        library = elf(tmp_path / "liba.so", "x86_64", defining(*symbols))
        return zipped(tmp_path / "demo.jar", {**members, "linux-x86_64/libdemo.so": library})

    assert findings(with_linux(ADD, CLOSE, odd[0])) == []
    assert "Demo.close" in only_warning("jni-symbol", with_linux(ADD)).message


@pytest.mark.parametrize(
    ("name", "is_on_windows", "expected"),
    [("Options", False, ["(jni-symbol)"]), ("Options", True, []), ("PosixFiles", False, [])],
)
def test_a_whole_class_that_one_of_three_systems_lacks(tmp_path, classes, name, is_on_windows, expected):
    source = write_files(tmp_path, {"A.java": f"class {name} {{ native void run(); }}"}) / "A.java"
    run(need("javac"), "-d", tmp_path, source)
    symbols = [ADD, CLOSE, f"Java_{name}_run"]
    exports = symbols if is_on_windows else [ADD, CLOSE]
    members = {
        DEMO: classes / DEMO,
        f"{name}.class": tmp_path / f"{name}.class",
        "linux/libdemo.so": elf(tmp_path / "liba.so", "x86_64", defining(*symbols)),
        "macos/libdemo.dylib": macho(tmp_path / "liba.dylib", source=defining(*symbols)),
        "windows/demo.dll": dll(tmp_path / "a.dll", source=defining(*exports), exports=exports),
    }
    assert rules(findings(zipped(tmp_path / "demo.jar", members))) == expected


def test_systems_that_each_have_methods_of_their_own(tmp_path, classes):
    linux, windows = elf(tmp_path / "liba.so", "x86_64", defining(ADD)), tmp_path / "a.dll"
    dll(windows, source=defining(CLOSE), exports=[CLOSE])
    only_warning(
        "jni-symbol", zipped(tmp_path / "a.jar", {DEMO: classes / DEMO, "liba.so": linux, "a.dll": windows})
    )
    found = check_native_methods([(classes / DEMO).read_bytes()], {"linux": [linux], "windows": [windows]})
    assert rules(found) == ["jni-symbol"] * 2


def test_a_library_that_registers_its_methods(tmp_path, classes):
    for registers in (defining("JNI_OnLoad"), defining("JNI_OnLoad", ADD) + 'const char *name = "close";'):
        assert findings(jar(tmp_path, classes, defining(ADD, CLOSE), registers)) == []
    only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD, CLOSE), defining(ADD, "JNI_OnLoad")))


def test_the_classes_of_an_aar(tmp_path, classes):
    members = {
        "classes.jar": zipped(tmp_path / "classes", {DEMO: classes / DEMO}),
        "jni/arm64-v8a/libdemo.so": android(tmp_path / "liba.so", source=defining(ADD, CLOSE)),
        "jni/x86_64/libdemo.so": android(tmp_path / "libx.so", "x86_64", defining(CLOSE)),
    }
    assert "Demo.add" in only_warning("jni-symbol", zipped(tmp_path / "demo.aar", members)).message


@given(st.integers(0, 2000), st.binary(max_size=3), st.booleans())
def test_a_mangled_class_never_raises(classes, at, replacement, is_cut):
    content = (classes / DEMO).read_bytes()
    at %= len(content)
    mangled = content[:at] + replacement + (b"" if is_cut else content[at + len(replacement) :])
    assert all(method.symbols for method in jni_methods([mangled]))


def test_a_bundled_project_may_support_more_platforms(tmp_path, classes):
    members = {DEMO: classes / DEMO}
    for arch in ("x86_64", "aarch64"):
        members[f"linux-{arch}/libdemo.so"] = elf(tmp_path / f"{arch}.so", arch, defining(ADD, CLOSE))
    members["linux-i686/libbundled.so"] = elf(tmp_path / "bundled.so", "i686", defining("Java_Other_run"))
    assert findings(zipped(tmp_path / "demo.jar", members)) == []


def test_leftovers_of_another_class_do_not_make_a_library_stale(tmp_path, classes):
    port = defining(ADD, *(f"Java_org_my_1lib_Gone_run{number}" for number in range(3)))
    only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD, CLOSE), port))


def test_a_class_that_shading_has_moved(tmp_path, classes):
    original = defining("JNI_OnLoad", "Java_com_origin_Demo_add", "Java_com_origin_Demo_close")
    assert "Demo.add" in only_warning("jni-symbol", jar(tmp_path, classes, original, original)).message


def test_a_port_that_exports_no_function(tmp_path, classes):
    only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD, CLOSE), defining("helper")))


def test_methods_that_jna_binds_for_another_class(tmp_path, classes):
    assert findings(jar(tmp_path, classes, defining("add", "close"), defining("add", "close"))) == []


def test_all_that_is_in_doubt_is_one_warning(tmp_path, classes):
    finding = only_warning("jni-symbol", jar(tmp_path, classes, defining(ADD), defining("Java_Other_run")))
    assert "Demo.add" in finding.message and "Demo.close" in finding.detail


def test_a_function_may_go_with_its_method(tmp_path, classes):
    def against(old, new):
        files = (jar(tmp_path / name, classes, source, source) for name, source in (("a", old), ("b", new)))
        old_audit, new_audit = (audit_files([each], Claim()) for each in files)
        return rules(compare(new_audit, old_audit))

    assert against(defining(ADD, CLOSE, f"{ADD}Old"), defining(ADD, CLOSE)) == ["(lost-symbol)"]
    assert against(defining(ADD, CLOSE), defining(ADD)) == ["lost-symbol"]


def test_a_class_that_the_library_looks_up(tmp_path, classes):
    def looking_up(name):
        source = defining(ADD, CLOSE) + f'const char *name = "{name}";'
        return jar(tmp_path, classes, source, source)

    assert findings(looking_up("org/my_lib/Demo")) == findings(looking_up("org/other/Gone")) == []
    assert findings(looking_up("Ljava/lang/Long;org/my_lib/DemoMoreText")) == []
    assert "org/my_lib/Gone" in only_warning("missing-module", looking_up("org/my_lib/Gone")).message


def test_a_class_that_the_library_embeds(tmp_path, classes):
    lookup = defining(ADD, CLOSE) + 'const char *name = "org/my_lib/Odd";'
    content = ",".join(map(str, (classes / "org/my_lib/Odd.class").read_bytes()))
    embedding = f"{lookup} const char odd[] = {{{content}}};"
    assert findings(jar(tmp_path, classes, embedding, embedding)) == []
    only_warning("missing-module", jar(tmp_path, classes, lookup, lookup))
