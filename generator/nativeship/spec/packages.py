"""The keys that every package has. Each type adds its own, under packagetypes/."""

from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.core.findings import Place
from nativeship.registry import PACKAGE_TYPES
from nativeship.spec.axes import REGISTRY
from nativeship.spec.selector import SELECTOR, Selector
from nativeship.spec.shapes import EMPTY, TEXT, ListOf, MapOf, Tagged, key

_TYPES = [f"`{name}`" for name in PACKAGE_TYPES]


@dataclass(frozen=True, kw_only=True)
class Package:
    """An entry of `packages`."""

    place: Place
    type: str = key(TEXT, f"{', '.join(_TYPES[:-1])} or {_TYPES[-1]}.")
    variants: Selector | None = key(SELECTOR, "The variants that it ships. Default: all that fit.", None)
    to: tuple[str, ...] | None = key(ListOf(REGISTRY), "Narrows its destinations to these registries.", None)
    extra_files: Mapping[str, str] = key(MapOf(TEXT), "Further files, as `path inside: glob`.", EMPTY)
    channel: str = key(TEXT, "A template that gives it its own folder, GitHub release and index.", "")

    @property
    def main_variants(self) -> Selector | None:
        """The variants of the file that users get by default, if the type selects them separately."""
        return None

    @property
    def has_own_metadata(self) -> bool:
        """Whether a file of the project can give the description, licence and developers."""
        return False

    @property
    def made_by_job(self) -> str | None:
        """The custom job that makes its files, if `package` only takes them over."""
        return None


PACKAGE = Tagged(PACKAGE_TYPES, lambda name: PACKAGE_TYPES[name].keys)
