"""The base of the spec's and the plan's values."""

from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, dataclass_transform


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class Value:
    """A subclass is a frozen, keyword-only dataclass that inherits its methods.

    `@dataclass` would compile six for each class, which comes to a sixth of the time of `plan`.
    """

    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        declared = fields(dataclass(init=False, repr=False, eq=False)(cls))  # type: ignore[arg-type]
        cls._defaults = {
            each.name: each.default if each.default_factory is MISSING else each.default_factory()
            for each in declared
        }

    def __init__(self, **given: Any) -> None:
        values = self._defaults | given
        if values.keys() != self._defaults.keys() or any(value is MISSING for value in values.values()):
            raise TypeError(f"{type(self).__name__} takes {list(self._defaults)}, not {list(given)}")
        vars(self).update(values)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"
