"""Check custom jobs and steps against `workflow-schema.yaml`. One fault makes GitHub refuse the workflow."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from nativeship.core.findings import Finding, Place, suggest
from nativeship.core.yamlfile import Items, Node, Table, Text, places_of
from nativeship.facts.load import DATA
from nativeship.formats.workflows.expressions import UNKNOWN, parse, parse_template, references_in
from nativeship.render.workflows.version import step_with_version, with_version

RULE = "job-invalid"

Schema = Mapping[str, Any]

# GitHub reads plain scalars by the core schema of YAML 1.2, in which `yes` and `on` are text.
_BOOLEAN = re.compile(r"true|True|TRUE|false|False|FALSE")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|0x[0-9a-fA-F]+|0o[0-7]+")


def schema_faults(
    jobs: Iterable[Mapping[str, Node]], step_lists: Iterable[Sequence[Node]]
) -> Iterator[Finding]:
    """The faults in the keys of custom jobs, and in the custom steps that each job of the workflow has."""
    seen: set[str] = set()

    def check(kind: str, value: Mapping[str, Any]) -> Iterator[Finding]:
        # Most copies of a job or step, one for each variant, are alike.
        data = _as_json(value)
        if (key := json.dumps([kind, data, places_of(*value.values())])) not in seen:
            seen.add(key)
            for error in _validator(kind).iter_errors(data):
                yield from _findings(error, value)
            yield from _expression_faults(value, _schema(kind))

    for job in jobs:
        yield from check("job", with_version({k: v for k, v in job.items() if k not in ("steps", "needs")}))
    for steps in step_lists:
        tables = [step for step in steps if isinstance(step, Table)]
        for step in tables:
            yield from check("step", step_with_version(step, default_shell=""))
        yield from _repeated_ids(tables)


@cache
def _definitions() -> Mapping[str, Schema]:
    text = (DATA / "workflow-schema.yaml").read_bytes()
    definitions: Mapping[str, Schema] = yaml.load(text, yaml.CSafeLoader)["$defs"]
    return definitions


def _schema(kind: str) -> Schema:
    return _definitions()[kind]


@cache
def _validator(kind: str) -> Draft202012Validator:
    return Draft202012Validator(_schema(kind))


def _as_json(node: object) -> Any:
    """The value with the types that GitHub gives its scalars. The schema needs no number's value."""
    if isinstance(node, Mapping):
        return {str(key): _as_json(value) for key, value in node.items()}
    if isinstance(node, list):
        return list(map(_as_json, node))
    if isinstance(node, Text) and node.plain and _BOOLEAN.fullmatch(node):
        return node.lower() == "true"
    return 1 if isinstance(node, Text) and node.plain and _NUMBER.fullmatch(node) else node


def _findings(error: ValidationError, root: Mapping[str, Any]) -> Iterator[Finding]:
    node: Any = root
    name = None
    for part in error.absolute_path:
        name = _key(node, part) if isinstance(part, str) else name
        node = node[part]
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        known = schema["properties"]
        for key in (key for key in node if key not in known):
            message = f"GitHub allows no `{key}` in {f'`{name}`' if name else 'a step'}"
            yield Finding(RULE, message, places_of(key), suggest(key, known))
    elif error.validator == "not":
        key = _key(node, str(error.instance))
        yield Finding(RULE, f"GitHub allows no `{key}` in {schema['title']}", places_of(key), "remove it")
    elif error.validator == "required":
        yield Finding(RULE, f"`{name}` needs a `{schema['required'][0]}`", _place(node), "add it")
    elif error.validator == "enum":
        message = f"`{name}` cannot be {_shown(node)}"
        yield Finding(RULE, message, _place(node, name), suggest(str(node), schema["enum"]))
    else:
        message = f"`{name}` takes {schema['title']}, not {_shown(node)}"
        is_quoted = isinstance(node, Text) and (_BOOLEAN.fullmatch(node) or _NUMBER.fullmatch(node))
        advice = "remove the quotes" if is_quoted and not node.plain else f"write {schema['title']}"
        yield Finding(RULE, message, _place(node, name), advice)


def _expression_faults(
    node: object, schema: Schema, allowed: Sequence[str] = (), name: str = ""
) -> Iterator[Finding]:
    """Expressions that are malformed, or use a context that GitHub does not provide in their place."""
    allowed = schema.get("x-contexts", allowed)
    if isinstance(node, Mapping):
        for key, value in node.items():
            inner = schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}
            yield from _expression_faults(
                value, inner, allowed, key if "x-contexts" in inner or not name else name
            )
    elif isinstance(node, list):
        for item in node:
            yield from _expression_faults(item, schema.get("items", {}), allowed, name)
    elif isinstance(node, str):
        yield from _faults_in_text(node, allowed, name)


def _faults_in_text(text: str, allowed: Sequence[str], name: str) -> Iterator[Finding]:
    is_bare = name == "if" and text.strip() and "${{" not in text
    expressions = [parse(text)] if is_bare else parse_template(text)[1::2]
    # The parser reads only decimal numbers.
    if UNKNOWN in expressions and not re.search(r"\b0[xo]", text):
        advice = "check its operators and brackets, and put text in single quotes"
        yield Finding(RULE, f"GitHub cannot read an expression in `{name}`", places_of(text), advice)
    used = (reference.path[0] for each in expressions for reference in references_in(each))
    for context in dict.fromkeys(each for each in used if each not in (*allowed, "nan", "infinity")):
        advice = suggest(context, allowed) if allowed else "write it without an expression"
        yield Finding(RULE, f"GitHub provides no `{context}` context in `{name}`", places_of(text), advice)


def _repeated_ids(steps: Sequence[Table]) -> Iterator[Finding]:
    seen: dict[str, Text] = {}
    for id in (id for step in steps if isinstance(id := step.get("id"), Text)):
        if id.lower() in seen:
            places = places_of(id, seen.get(id.lower()))
            yield Finding(
                "name-taken", f"`{id}` is already the id of a step in this job", places, "choose another"
            )
        seen.setdefault(id.lower(), id)


def _key(mapping: Mapping[str, Any], name: str) -> str:
    """The mapping's own key, which knows its place."""
    return next(key for key in mapping if key == name)


def _place(*candidates: object) -> tuple[Place, ...]:
    return places_of(*candidates)[:1]


def _shown(node: object) -> str:
    if isinstance(node, Items | Table):
        return "a list" if isinstance(node, Items) else "a mapping"
    return f"`{node}`" if node else "an empty value"
