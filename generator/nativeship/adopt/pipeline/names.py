"""Find templates for the folders and classifiers of variants, with the project's spellings under `names`."""

import re
from collections.abc import Mapping

from nativeship.adopt.draft import Entry
from nativeship.adopt.pipeline.platform import named_platform
from nativeship.adopt.variants import DraftVariant
from nativeship.facts.platforms import architectures
from nativeship.formats.names import words_in
from nativeship.formats.paths import shared_start

_AXES = ("os", "arch")


class Names:
    """The spec's `names`, which `entries` collects as templates come to need them."""

    def __init__(self) -> None:
        self.entries: Entry = {}
        self._spellings: dict[str, tuple[str, dict[str, str]]] = {}

    def templates(self, texts: Mapping[DraftVariant, str], purpose: str) -> dict[DraftVariant, str]:
        """Each text with placeholders for its variant's values, where other variants then share it."""
        generic = {
            variant: _replaced(text, variant.axes["backend"], "backend") for variant, text in texts.items()
        }
        pending = {}
        for axis in _AXES:
            spelled = {each: word for each, text in texts.items() if (word := _spelling(text, each, axis))}
            usual = {variant.axes[axis]: word for variant, word in reversed(spelled.items())}
            name = self._name_for(axis, usual, purpose)
            pending[name] = (axis, usual)
            for variant in (each for each, word in spelled.items() if usual[each.axes[axis]] == word):
                generic[variant] = _replaced(generic[variant], spelled[variant], name)
        for variant, template in list(generic.items()):
            if len({texts[each] for each in texts if generic[each] == template}) == 1:
                generic[variant] = texts[variant]
        for name, (axis, usual) in pending.items():
            if name not in (*_AXES, "abi") and any(f"{{{name}}}" in each for each in generic.values()):
                self._add(name, axis, usual)
        return generic

    def template(self, texts: Mapping[DraftVariant, str], purpose: str) -> str:
        """One template for all. If the texts follow no pattern, a name lists them by id."""
        saved = dict(self.entries), dict(self._spellings)
        if len(found := set(self.templates(texts, purpose).values())) == 1:
            return found.pop()
        self.entries, self._spellings = saved
        return self._by_id(texts, purpose)

    def _by_id(self, texts: Mapping[DraftVariant, str], purpose: str) -> str:
        """The start that all share, and a name for the rest. An earlier name serves if it fits."""
        for name, entry in self.entries.items():
            ends = entry.get("id", {})
            starts = {text.removesuffix(ends.get(each.id, "")) for each, text in texts.items()}
            if len(starts) == 1 and all(each.id in ends for each in texts):
                return f"{starts.pop()}{{{name}}}"
        start = "".join(shared_start([tuple(re.findall("[^/-]*[/-]", text)) for text in texts.values()]))
        name = self._free(purpose.upper())
        self.entries[name] = {"id": {variant.id: text[len(start) :] for variant, text in texts.items()}}
        return f"{start}{{{name}}}"

    def placeholder_for(self, values: Mapping[DraftVariant, str]) -> str:
        """The placeholder that gives each of these variants its value. Empty if there is none."""
        for name, (axis, spellings) in ({axis: (axis, {}) for axis in _AXES} | self._spellings).items():
            if all(
                spellings.get(each.axes[axis], each.axes[axis]) == value for each, value in values.items()
            ):
                return f"{{{name}}}"
        return ""

    def _name_for(self, axis: str, spellings: Mapping[str, str], purpose: str) -> str:
        if all(value == word for value, word in spellings.items()):
            return axis
        if axis == "arch" and all(
            getattr(architectures().get(v), "abi", "") == w for v, w in spellings.items()
        ):
            return "abi"
        for name, (its_axis, known) in self._spellings.items():
            if its_axis == axis and all(known.get(value, word) == word for value, word in spellings.items()):
                return name
        return self._free(axis.upper() if axis.upper() not in self.entries else f"{purpose}_{axis}".upper())

    def _add(self, name: str, axis: str, spellings: Mapping[str, str]) -> None:
        known = {**self._spellings.get(name, (axis, {}))[1], **spellings}
        self._spellings[name] = axis, known
        self.entries[name] = {axis: {value: word for value, word in sorted(known.items()) if value != word}}

    def _free(self, name: str) -> str:
        return name if name not in self.entries else self._free(f"{name}_")


def _spelling(text: str, variant: DraftVariant, axis: str) -> str:
    """The longest run of words in the text that names the variant's value of the axis, and nothing else."""
    words = list(re.finditer(r"[A-Za-z0-9]+", text))
    runs = (text[first.start() : last.end()] for at, first in enumerate(words) for last in words[at : at + 3])
    found = (run for run in runs if "/" not in run and _names_only(run, axis) == variant.axes[axis])
    return max(found, key=len, default="")


def _names_only(run: str, axis: str) -> str:
    named = named_platform(run)
    if axis == "arch":
        return named.arch if named.spellings == ("-".join(words_in(run)),) else ""
    # In `msvc-windows`, the first word is no part of the system's name, although it implies one.
    is_pure = all(named_platform(word).os for word in words_in(run)) and not (named.arch or named.libc)
    says_it_twice = len({named_platform(word).os for word in words_in(run)}) < len(words_in(run))
    return named.os if is_pure and not says_it_twice else ""


def _replaced(text: str, word: str, name: str) -> str:
    return re.sub(rf"(?<![A-Za-z0-9{{]){re.escape(word)}(?![A-Za-z0-9}}])", f"{{{name}}}", text, count=1)
