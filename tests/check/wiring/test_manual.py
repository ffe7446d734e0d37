"""The manual's claims about migrating hold."""

import re

from nativeship.plan.make import load_plan
from tests.support.tools import REPOSITORY, write_files


def test_the_migrated_spec_keeps_the_old_file_names_and_paths(tmp_path):
    page = (REPOSITORY / "docs/migrating.md").read_text()
    spec, claim = re.search(r"```yaml\n(.*?)```\n\nThat gives (.*?)\. Add", page, re.DOTALL).groups()
    jars = [
        file for file in load_plan(write_files(tmp_path, {"matrix.yaml": spec})).files if file.kind == "jar"
    ]
    assert {jar.name for jar in jars} == set(re.findall("`(.*?)`", claim))
    assert "com/example/tone/Linux/x86_64" in {member.folder for jar in jars for member in jar.members}
