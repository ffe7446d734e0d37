"""Remove or misspell each wiring point of a correct pipeline in turn."""

import re

import pytest

from tests.support.wiring import pipeline

REMOVED = (
    r"(?m)^      - uses: actions/(?:up|down)load-artifact.*\n(?:        .*\n)+",
    r"(?m)^ +(?:merge-multiple:|path:|pattern:|mv|cp) .*\n",
    r"(?s)    <profile>.*?</profile>\n",
    r"(?s)        <plugin>\n.*?</plugin>\n",
)
LISTS = (r"needs: \[(.*)\]", r"-P (\S+)")
MISSPELT = (
    *LISTS,
    r"(?m)^ {10}(?:name:|path:|pattern:|mv|cp) (.*)",
    r"(?m)^  ([\w-]+):\n    (?:if|needs|runs-on)",
    r"(?:--output-dir|--repository nightly|REF_NAME\") (\S+)",
    r"(?m)^ {8}(\w+): \[",
    r"<profile>\s*<id>(.*?)<",
    r"<(?:directory|outputDirectory|classesDirectory)>(.*?)<",
)
WORD = r"matrix\.\w+|(?<=\})_\w+|(?<![\w.{])(?<!\{\{ )[a-z][\w-]*"

HARMLESS = {
    "jars test: remove - uses: actions/download-artifact@v8",
    "jars publish-snapshot: misspell publish-snapshot",
    "jars publish-release: remove sign",
    "jars github-release: misspell github-release",
    "wheels build-android: misspell cibw-android",
    "wheels build-sdist: misspell cibw-sdist",
    "wheels publish-nightly: misspell publish-nightly",
    "wheels publish-nightly: remove pattern: cibw-*",
    "wheels publish-release: misspell publish-release",
    "wheels publish-release: remove pattern: cibw-*",
}
"""Every file is still published: a job that nothing needs is renamed, or a name still fits its pattern."""

FAIL_THEIR_OWN_JOB = {
    "jars build-android-opencl: remove cp build/libtone.so staging/",
    "jars build-android-opencl: misspell build",
    "jars build-android-opencl: misspell libtone",
    "jars package: remove path: incoming",
}
"""Only the build script knows what it leaves, and where. These turn the pull request red by themselves."""


def removals(text):
    for found in (each for pattern in REMOVED for each in re.finditer(pattern, text)):
        yield found.start(), found.end(), ""
    for found in (each for pattern in LISTS for each in re.finditer(pattern, text)):
        items = re.split(", ?", found[1])
        for item in items:
            yield *found.span(1), ",".join(each for each in items if each != item), item


def misspellings(text):
    for found in (each for pattern in MISSPELT for each in re.finditer(pattern, text)):
        for word in re.finditer(WORD, found[1]):
            yield found.start(1) + word.start(), found.start(1) + word.end(), f"{word[0][:-1]}z{word[0][-1]}"


def mutants(name):
    files = pipeline(name)
    for file, text in files.items():
        for verb, edits in (("remove", removals(text)), ("misspell", misspellings(text))):
            for start, end, new, *item in edits:
                through_line = text[: text.index("\n", start)]
                job = ["pom", *re.findall(r"(?m)^  ([\w-]+):$", through_line)][-1]
                subject = (item or text[start:end].strip().split("\n"))[0]
                label = f"{name} {job}: {verb} {subject}"
                mutant = {**files, file: text[:start] + new + text[end:]}
                yield pytest.param(label, mutant, id=f"{label} (line {through_line.count(chr(10)) + 1})")


@pytest.mark.parametrize("name", ["jars", "wheels"])
def test_the_pipeline_is_correct(name, check):
    assert check(pipeline(name)) == []


@pytest.mark.parametrize(("label", "files"), [*mutants("jars"), *mutants("wheels")])
def test_a_mutant_is_reported_unless_it_loses_nothing(label, files, check):
    assert bool(check(files)) == (label not in HARMLESS | FAIL_THEIR_OWN_JOB)
