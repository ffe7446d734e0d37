"""The strings that Java, Kotlin and Groovy code may build."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nativeship.formats.jvm.code import Code
from nativeship.formats.jvm.strings import Strings


def values(file, text, **others):
    files = [Code(file, text), *(Code(f"{name}.java", each) for name, each in others.items())]
    strings = Strings(files, {"os.arch": ["amd64"], "mapLibraryName": ["lib{name}.so"]})
    calls = files[0].calls["use"]
    return {
        each for call in calls for argument in call.arguments for each in strings.of(argument, call.block)
    }


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('use("a" + \'/\' + "b"); // use("comment")', {"a/b"}),
        ('String s; if (x) s = "a"; else s = "b";\nuse(s + "c");', {"ac", "bc"}),
        ('String s = "a";\ns = "b";\nuse(s);\ns = "c";', {"b"}),
        ('String s = "a";\nif (x) { s += "b"; }\nuse(s);', {"a", "ab"}),
        ('use(x ? "a" : y ? "b" : "c");', {"a", "b", "c"}),
        ('use(String.format(Locale.ROOT, "%s/%s", "a", System.getProperty("os.arch")));', {"a/amd64"}),
        ('use(MessageFormat.format("{1}-{0}", "a", "b"));', {"b-a"}),
        ('use(System.getProperty("own", "a") + System.mapLibraryName("b"));', {"alibb.so"}),
        (
            'StringBuilder b = new StringBuilder("a");\nb.append("b").append("c");\nuse(b.toString());',
            {"abc"},
        ),
        ('StringJoiner j = new StringJoiner("/");\nj.add("a");\nj.add("b");\nuse(j.toString());', {"a/b"}),
        ("use(A.class.getPackage().getName().replace('.', '/'));", {"org/a"}),
        ('use("Mac OS".toLowerCase().replaceAll("\\\\s+", "_"));', {"mac_os"}),
        ('use(switch (x) { case "p" -> "a"; default -> throw new E("b"); });', {"a"}),
        ('use("a/" + unknown());', {"a/«unknown»"}),
    ],
)
def test_java_expressions(body, expected):
    assert values("A.java", f"package org.a;\nclass A {{ void f() {{\n{body}\n}} }}") == expected


def test_calls_are_followed_both_ways_and_across_files():
    code = """class A {
      static void load(String name)
          throws IOException { use(Paths.folder("x") + name); }
      static { load("one"); load("two"); Other.load("three"); }
    }"""
    paths = """class Paths {
      static final String TOP = "/top/";
      static String folder(String s) { return TOP + s; }
    }"""
    assert values("A.java", code, Paths=paths) == {"/top/xone", "/top/xtwo"}


@pytest.mark.parametrize(
    "constructor", ["Os(String dir, String end) { this.dir = dir; this.end = end; }", ""]
)
def test_fields_of_enum_constants(constructor):
    code = f"""class A {{
      enum Os {{ ONE("a", "1"), TWO("b", "2"); final String dir; final String end; {constructor} }}
      void f() {{ Os os = Os.TWO; use(os.dir + os.getEnd()); }}
    }}"""
    assert values("A.java", code) == {"b2"}


def test_kotlin():
    code = """object A {
      private const val TOP = "top"
      val system: String
          get() = when {
              isOne -> "one"
              isTwo -> if (x) "two" else "three"
              else -> error("none")
          }
      fun file(name: String) = "$name.so"
      fun f() { use("$TOP/$system/${file("a")}") }
    }"""
    assert values("A.kt", code) == {"top/one/a.so", "top/two/a.so", "top/three/a.so"}


def test_groovy():
    code = """def targets = [[res: 'one'], [res: 'two']]
    ext.top = findProperty('top') ?: 'top'
    targets.each { target ->
        use "natives/$target.res"
    }
    ['a', 'b'].each { use "$it" }"""
    assert values("build.gradle", code) == {"natives/one", "natives/two", "a", "b"}


def test_code_that_multiplies_or_recurses_is_cut_short():
    doubling = "".join(f"String f{n}(String s) {{ return f{n + 1}(s) + f{n + 1}(s); }}\n" for n in range(200))
    assert all("«" in each for each in values("A.java", f'class A {{ {doubling} {{ use(f0("a")); }} }}'))
    assert values("A.java", 'class A { String f() { return f(); } { use(f() + "a"); } }') == {"«?»a"}


PIECES = [
    '"a"',
    '"$a${',
    "a",
    "use",
    "get",
    "if",
    "else",
    "when",
    "enum",
    "class",
    "fun",
    "val",
    "for",
    "return",
]
PIECES += ["append", "join", "each", "new StringJoiner", "->", "?:", "/*", "\n", *"(){}[].,;:?=+'"]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from(["A.java", "A.kt", "build.gradle"]))
def test_broken_code_is_read_without_an_error(pieces, file):
    text = " ".join(pieces)
    assert all(isinstance(each, str) for each in values(file, f"{text}\nuse(a)\nuse({text})"))
