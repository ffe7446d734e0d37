"""A variant's `defines`, with their places in the spec."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nativeship.core.findings import Place
from nativeship.core.yamlfile import places_of
from nativeship.model.variables import untyped, value_of
from nativeship.model.variant import Variant


class Define(NamedTuple):
    """One entry of `defines`. `name` is without its `:TYPE`."""

    variant: Variant
    name: str
    value: str
    name_place: Place
    value_place: Place


def written_defines(variants: Iterable[Variant]) -> Iterator[Define]:
    """Those that the spec gives, not a recipe."""
    for variant in variants:
        for key, value in variant.settings.defines.items():
            name_place, value_place = places_of(key, value)
            if value_place.file == variant.target.place.file:
                name_place = name_place if name_place.file == value_place.file else value_place
                yield Define(variant, untyped(key), value, name_place, value_place)


def named_compiler(variant: Variant, language: str) -> str | None:
    """The compiler that the spec itself names for C or CXX."""
    defined = value_of(f"CMAKE_{language}_COMPILER", variant.settings.defines)
    return defined or variant.settings.env.get({"C": "CC", "CXX": "CXX"}[language])
