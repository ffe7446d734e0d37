"""Small repositories with hand-written pipelines."""

from textwrap import dedent, indent

from nativeship.adopt.first_spec import first_draft
from nativeship.adopt.pipeline.compare import compare
from nativeship.adopt.spec_yaml import spec_text
from nativeship.plan.make import load_plan
from tests.support.tools import commit_all, write_files

WORKFLOW = ".github/workflows/release.yml"
CMAKE = "cmake_minimum_required(VERSION 3.21)\nproject(tone VERSION 1.4.0 LANGUAGES C)\n"
CMAKE += "add_library(tone SHARED tone.c)\n"
ON_TAGS = "on:\n  push:\n    tags: ['v*']\n"


def pom(extra=""):
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>org.tone</groupId><artifactId>tone</artifactId><version>1.4.0</version>
<description>Tones</description><url>https://example.com/tone</url>
<licenses><license><name>MIT</name></license></licenses>
<developers><developer><name>The Tone team</name></developer></developers>
<distributionManagement><repository><id>central</id><url>https://central.sonatype.com</url></repository>
</distributionManagement>{extra}</project>"""


CRATE = {
    "Cargo.toml": '[package]\nname = "tone"\nversion = "1.4.0"\n[lib]\ncrate-type = ["cdylib"]\n',
    "src/lib.rs": "",
}
JAVA = {
    "CMakeLists.txt": CMAKE,
    "tone.c": "int Java_org_tone_Tone_tone(void) { return 440; }\n",
    "pom.xml": pom(),
    "src/main/java/org/tone/Tone.java": "package org.tone; class Tone { static native int tone(); }",
}


def workflow(*jobs, on=ON_TAGS):
    return {WORKFLOW: on + "jobs:\n" + "".join(indent(dedent(job).strip("\n") + "\n", "  ") for job in jobs)}


class Imported:
    """What `init` makes of a repository, without the generated files."""

    def __init__(self, root, files):
        commit_all(write_files(root, files))
        draft, self.old = first_draft(root, imports=True)
        draft.tool = "git+https://example.com/nativeship@1"
        self.text = spec_text(draft, "")
        self.notes = "\n".join(map(str, draft.notes))
        self.plan = load_plan(write_files(root, {"matrix.yaml": self.text}))
        self.spec = self.plan.spec
        self.variants = {variant.id: variant for variant in self.plan.variants}
        self.files = {file.name: file for file in self.plan.files if not file.is_companion}

    @property
    def verdicts(self):
        return {row.verdict for row in compare(self.old, self.plan)}
