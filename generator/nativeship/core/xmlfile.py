"""Read XML, such as a POM, into elements that remember their line."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from nativeship.core.findings import Failure, Place

MAX_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 128


class Located(Element):
    """An element that knows its line and column."""

    place: Place


def place_of(element: Element) -> Place:
    assert isinstance(element, Located)
    return element.place


def read_xml(path: Path, name: str) -> Element:
    """The root element. Tags are as written: a default namespace adds nothing to them."""
    with path.open("rb") as stream:
        content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Failure.of("input-limit", f"the file is larger than {MAX_BYTES >> 20} MiB", Place(name))
    parser, builder = expat.ParserCreate(), TreeBuilder(element_factory=Located)
    depth = 0

    def here(width: int = 0) -> Place:
        return Place(name, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1, width)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_DEPTH:
            raise Failure.of("input-limit", f"elements are nested more than {MAX_DEPTH} deep", here())
        element = builder.start(tag, attributes)
        assert isinstance(element, Located)
        element.place = here(len(tag) + 2)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(entity: str, *_: object) -> None:
        message = f"the file declares the entity `{entity}`"
        raise Failure.of("input-limit", message, here(), help="write its text in place")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        place = Place(name, error.lineno, error.offset + 1, 1)
        advice = "fix the XML here; `&` and `<` in text are written `&amp;` and `&lt;`"
        raise Failure.of("xml-syntax", expat.ErrorString(error.code), place, help=advice) from None
    except (LookupError, ValueError) as error:
        raise Failure.of("xml-syntax", str(error), Place(name, 1), help="save the file as UTF-8") from None
    return builder.close()
