"""Maven files of any extension, and modules that are only a POM."""

from dataclasses import replace

import pytest

from tests.support.fakes.files import with_files
from tests.support.packed import POM, packed

CHILD = """<project>
  <parent><groupId>com.example</groupId><artifactId>parent</artifactId><version>{version}</version></parent>
  <artifactId>bom</artifactId><packaging>{packaging}</packaging>
</project>"""
ADDED = ["demo/{0}/demo-{0}.module", "demo/{0}/demo-{0}-all.jar", "demo/{0}/demo-{0}-cli.tar.gz"]
ADDED += ["parent/{0}/parent-{0}.pom", "bom/{0}/bom-{0}.pom"]


def add_files(root, monkeypatch, packaging="pom"):
    def files(plan):
        version = plan.version.maven
        [pom] = [file for file in plan.files if file.name.endswith(".pom")]
        for classifier, end in (("", ".module"), ("all", "-all.jar"), ("cli", "-cli.tar.gz")):
            yield replace(pom, name=f"demo-{version}{end}", classifier=classifier, is_descriptor=False), end
        parent = POM.format(group="com.example", artifact="parent", version=version)
        contents = {
            "parent": parent.replace("<name>", "<packaging>pom</packaging><name>", 1),
            "bom": CHILD.format(version=version, packaging=packaging),
        }
        for name, content in contents.items():
            coordinate = pom.coordinate._replace(artifact=name)
            yield replace(pom, name=f"{name}-{version}.pom", coordinate=coordinate), content

    with_files(root, monkeypatch, files)


@pytest.mark.parametrize("name", ["portal", "repo"])
@pytest.mark.parametrize(("mode", "commits"), [("release", 0), ("snapshot", 3)])
def test_they_are_published_like_jars(
    tmp_path, request, signing_key, publish, monkeypatch, name, mode, commits
):
    fake = request.getfixturevalue(name)
    plan = packed(tmp_path, {name: fake.entry}, commits=commits)
    add_files(tmp_path, monkeypatch)
    assert "11 verified" in publish(tmp_path, mode)
    paths = {f"com/example/{each.format(plan.version.maven)}" for each in ADDED}
    assert paths <= fake.contents().keys()
    assert mode == "snapshot" or {f"{path}.asc" for path in paths} <= {*fake.files, *fake.contents()}


def test_central_wants_sources_and_javadoc_of_anything_but_a_pom(
    tmp_path, portal, signing_key, publish, monkeypatch
):
    packed(tmp_path, {"portal": portal.entry})
    add_files(tmp_path, monkeypatch, packaging="jar")
    assert "com.example:bom without a javadoc and a sources jar" in publish(tmp_path, "release", expect=1)
    assert not portal.writes
