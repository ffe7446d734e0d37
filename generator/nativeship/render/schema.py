"""The spec's JSON Schema, which gives editors completion."""

import json

from nativeship.render.templating import NOTICE
from nativeship.spec.model import SPEC
from nativeship.spec.shapes import Schema

SCHEMA_FILE = "matrix.schema.json"


def spec_schema() -> Schema:
    definitions: Schema = {}
    top = SPEC.schema(definitions)
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$comment": NOTICE, "$schema": dialect, "title": "matrix.yaml", **top, "$defs": definitions}


def schema_files(folder: str) -> dict[str, str]:
    # A definition to a line: indenting all of it would put thousands of lines in users' repositories.
    schema = spec_schema()
    definitions = [
        f"    {json.dumps(name)}: {json.dumps(each)}" for name, each in schema.pop("$defs").items()
    ]
    members = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in schema.items()]
    members.append('  "$defs": {\n' + ",\n".join(definitions) + "\n  }")
    return {f"{folder}/{SCHEMA_FILE}": "{\n" + ",\n".join(members) + "\n}\n"}
