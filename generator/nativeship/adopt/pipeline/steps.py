"""Copy parts of a workflow into the spec, with their comments and with matrix values filled in."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from nativeship.adopt.draft import Block, Commented, Entry, literal_in_step, uncommented
from nativeship.adopt.pipeline.calls import ProgramRun
from nativeship.adopt.pipeline.tools.run import JobRow
from nativeship.core.findings import Place, listing
from nativeship.core.yamlfile import Items, Node, Text, places_of, texts_in
from nativeship.facts.load import load
from nativeship.formats.holes import has_hole
from nativeship.formats.paths import glob_of
from nativeship.formats.sources import Sources
from nativeship.formats.workflows.evaluate import Object, Partial, declared_values, reduce, text_of
from nativeship.formats.workflows.expressions import Expression, is_known, parse
from nativeship.formats.workflows.model import Workflow
from nativeship.formats.workflows.nodes import table_at

_EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_REFERENCE = re.compile(r"'[^']*'|(?<![\w.])(?:matrix|inputs|strategy|env)(?:\.[\w-]+|\[\d+\])+")
_ON_RELEASE = re.compile(r"github\.event_name\s*([=!]=)\s*'release'")
_ENDS_IN_ZERO = re.compile(r"\d+\.\d*0")
"""A version such as 3.10, which GitHub would read as 3.1 without quotes."""
_RULE = re.compile(r"[-=#*─ ]*")


class Copier:
    """A copier of one job's parts. It fills in the inputs of a reusable workflow or a composite action."""

    def __init__(self, row: JobRow, scope: Mapping[str, Expression], fills_matrix: bool) -> None:
        job, contexts = row.leg.job, ("inputs", "matrix", "strategy") if fills_matrix else ("inputs",)
        self.job, self.sources, self.is_for_a_variant = job, row.sources, False
        self.scope = Partial({name: scope[name] for name in contexts if name in scope})
        if not job.caller and not self.scope.get("inputs"):
            self.scope["inputs"] = _dispatch_inputs(job.workflow)
        self.variables = {
            str(name): self.text(value)
            for table in (job.workflow.table, job.table)
            for name, value in table_at(table.get("env")).items()
            if isinstance(value, Text) and name.isascii() and name.isidentifier()
        }

    def fill_variables(self) -> "Copier":
        """For steps that leave their job: also fill in `${{ env.NAME }}`, and keep `{name}` as text."""
        self.is_for_a_variant = True
        known = {name.lower(): str(value) for name, value in self.variables.items() if "${{" not in value}
        self.scope = Partial(self.scope, env=Partial(known))
        return self

    def copy(self, node: Node | Mapping[str, Node]) -> Any:
        if isinstance(node, Mapping):
            kept = {
                key: value for key, value in node.items() if key != "if" or self.decides(node) is not True
            }
            return Block({key: self._entry(key, value) for key, value in kept.items()})
        if isinstance(node, Items):
            return [self.commented(self.copy(item), item) for item in node]
        return node if node is None else self.text(node)

    def decides(self, step: Mapping[str, Node]) -> bool | None:
        """The value of a step's `if`, if the values that are filled in settle it."""
        condition = step.get("if")
        if "runs-on" in step or not isinstance(condition, Text) or "()" in condition:
            return None
        value = reduce(parse(re.sub(r"(?s)^\s*\$\{\{(.*)\}\}\s*$", r"\1", condition)), self.scope)
        return value if isinstance(value, bool) and "matrix." in condition else None

    def commented(self, value: Any, original: object) -> Any:
        """The value, with the comment that stands above the original."""
        comment = "".join(comment_above(place, self.sources) for place in places_of(original))
        return Commented(value, comment) if comment else value

    def text(self, text: Text) -> Text:
        filled = literal_in_step(self.filled(text)) if self.is_for_a_variant else self.filled(text)
        return (
            text if filled == text else Text.at(filled, text.place, plain=not _ENDS_IN_ZERO.fullmatch(filled))
        )

    def filled(self, text: str) -> str:
        return _EXPRESSION.sub(self._expression, text)

    def variables_for(self, part: object) -> Entry:
        """The workflow's and the job's variables that this part of the job may need.

        A variable of the workflow that some step names is the author's own, and goes only where it is named.
        Any other is there for a tool.
        """
        whole, own = " ".join(texts_in(self.job.workflow.table)), table_at(self.job.table.get("env"))
        return {
            name: value
            for name, value in self.variables.items()
            if name in own or not mentions(whole, name) or mentions(self.with_scripts(part), name)
        }

    def with_scripts(self, part: object) -> str:
        """The text of a part, and of the repository's files that it names."""
        text = " ".join(texts_in(uncommented(part)))
        named = (self.sources.file(glob_of(word)) for word in set(re.findall(r"[\w./\\-]+\.\w{2,4}\b", text)))
        return "\n".join([text, *(line for file in filter(None, named) for line in self.sources.lines(file))])

    def _entry(self, key: str, node: Node) -> Any:
        value = self.copy(node)
        if key == "if" and isinstance(node, Text) and "${{" not in node:
            value = _REFERENCE.sub(self._literal, _for_tag_pushes(node))
        if not isinstance(key, Text):
            return value
        place = key.place

        line = "".join(self.sources.lines(place.file)[place.line - 1 : place.line])
        above = comment_above(place, self.sources) if not line[: place.column - 1].strip() else ""
        # Dependabot and readers find a pinned action's version beside its commit.
        beside = line.partition(" #")[2].strip() if key == "uses" else ""
        return Commented(value, above, beside) if above or beside else value

    def _expression(self, found: re.Match[str]) -> str:
        source = _for_tag_pushes(found[1])
        value = reduce(parse(source), self.scope)
        if _is_scalar(value) and _REFERENCE.search(source):
            return text_of(value)
        return "${{" + _REFERENCE.sub(self._literal, source) + "}}"

    def _literal(self, found: re.Match[str]) -> str:
        value = reduce(parse(found[0]), self.scope)
        if found[0][0] == "'" or not _is_scalar(value):
            return found[0]
        return (
            "'" + text_of(value).replace("'", "''") + "'" if isinstance(value, str | None) else text_of(value)
        )


def _for_tag_pushes(expression: str) -> str:
    """The expression for the generated workflow, where a release is the push of a tag."""
    expression = re.sub(r"github\.event\.action\s*==\s*'published'", "github.ref_type == 'tag'", expression)
    expression = _ON_RELEASE.sub(r"github.ref_type \1 'tag'", expression)
    expression = re.sub(r"(github\.ref_type == 'tag')\s*&&\s*\1", r"\1", expression)
    expression = expression.replace("github.event.release.tag_name", "github.ref_name")
    return expression.replace("github.event.inputs.", "inputs.")


def _dispatch_inputs(workflow: Workflow) -> Object:
    """The generated workflow has no inputs. They are empty, as on a push, or else have their defaults."""
    if set(workflow.triggers) - {"workflow_dispatch", "workflow_call"}:
        return Object()
    declared = table_at(workflow.triggers.get("workflow_dispatch"), "inputs")
    return Partial(
        {
            name: value
            for name, value in declared_values(declared, "default", Partial()).items()
            if value is not None
        }
    )


def _is_scalar(value: Expression) -> bool:
    return is_known(value) and not isinstance(value, Mapping | tuple) and not has_hole(text_of(value))


def comment_above(place: Place, sources: Sources) -> str:
    """The comment lines right above a place. Those that are indented further belong to a script."""
    found = []
    for line in reversed(sources.lines(place.file)[: place.line - 1]):
        if not line.lstrip().startswith("#") or line.index("#") >= place.column:
            break
        if not _RULE.fullmatch(line):
            found.append(line.lstrip().removeprefix("#").removeprefix(" "))
    return "\n".join(reversed(found))


def mentions(text: str, variable: str) -> bool:
    return bool(re.search(rf"(\$\{{?|env[.:]|%){re.escape(variable)}\b", text))


def only_prints(calls: Sequence[ProgramRun]) -> bool:
    """Whether a step with these calls could be left out with no effect but on the log."""
    return bool(calls) and all(
        call.is_passive
        and call.program not in load("importing")["checkers"]
        and call.typed.output in ("", "/dev/null", "$null")
        and "GITHUB_" not in " ".join(call.words)
        for call in calls
    )


def lost_references(part: object, jobs: Sequence[str] = (), has_matrix: bool = True) -> str:
    """A list of the expressions in a copied part that have no value in the generated workflow."""
    used = re.findall(
        r"\b((?:matrix|(?:github\.event\.)?inputs)\.[\w-]+|github\.(?:action_path|event\.release)|needs\.([\w-]+))",
        " ".join(expression for text in _expressions_in(uncommented(part)) for expression in text),
    )
    lost = (each for each, job in used if job not in jobs and not (has_matrix and each.startswith("matrix.")))
    return listing(dict.fromkeys(f"`{each}`" for each in lost))


def _expressions_in(part: object) -> list[list[str]]:
    conditions = [str(each["if"]) for each in _mappings_in(part) if "if" in each]
    return [conditions, *map(_EXPRESSION.findall, texts_in(part))]


def _mappings_in(part: object) -> list[Mapping[str, object]]:
    children = part.values() if isinstance(part, Mapping) else part if isinstance(part, list) else ()
    inner = [mapping for child in children for mapping in _mappings_in(child)]
    return [part, *inner] if isinstance(part, Mapping) else inner
