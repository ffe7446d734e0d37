import pytest

from nativeship.core.findings import Failure
from nativeship.core.xmlfile import place_of, read_xml

POM = '<project xmlns="http://maven.apache.org/POM/4.0.0">\r\n  <name>Zoë</name>\r\n</project>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_elements_know_their_line_however_the_file_was_saved(tmp_path, encoding):
    (tmp_path / "pom.xml").write_bytes(POM.encode(encoding))
    name = read_xml(tmp_path / "pom.xml", "pom.xml").find("name")
    assert (name.text, place_of(name).line) == ("Zoë", 2)


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("<a>R&D</a>", "xml-syntax"),
        ('<?xml version="1.0" encoding="nonsense"?><a/>', "xml-syntax"),
        ("<a>" * 10_000, "input-limit"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "input-limit"),
    ],
)
def test_bad_xml_is_a_finding(tmp_path, text, rule):
    (tmp_path / "pom.xml").write_text(text)
    with pytest.raises(Failure) as failure:
        read_xml(tmp_path / "pom.xml", "pom.xml")
    assert failure.value.findings[0].rule == rule
