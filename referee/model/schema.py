"""The record's JSON Schema, made from its types. docs/record.schema.json is a copy."""

import json

import msgspec

from referee.model.record import FORMAT, Record


def record_schema() -> str:
    schema = msgspec.json.schema(Record)
    record = schema["$defs"]["Record"]
    record["required"] = [*record["properties"]]  # each has a default in Python, but is always written
    record["properties"]["format"] = {"const": FORMAT}
    record["properties"]["referee_version"].pop("default")
    heading = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "The record of a game of Tanks",
        "description": "Lengths are millimetres on the page. Readers should pass over fields that they do not know.",
    }
    return json.dumps(heading | schema, indent=1) + "\n"
