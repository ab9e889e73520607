"""The vectors' cases and schemas, which are files in `data`."""

import tomllib
from importlib.resources import files
from typing import Any, NamedTuple

type Json = dict[str, Any]

SCHEMA_FILE_NAMES = {1: "k29-vectors.schema.json", 2: "k29-vectors-2.schema.json"}
"""By format version. Version 1 has the binary game, and version 2 the other targets."""


class VectorCase(NamedTuple):
    bug: str
    kernel: str
    input_name: str
    inputs: Json
    """Two points, or a target, a history, the next object and perhaps moves."""
    setting: str
    """The rule or the loss."""


class Operation(NamedTuple):
    """The cases of one output file, with the description of each bug that they target."""

    name: str
    version: int
    definition: str
    bugs: dict[str, str]
    cases: list[VectorCase]


def read_data_file(name: str) -> str:
    return files(__package__).joinpath("data", name).read_text("ascii")


def read_operations(version: int) -> list[Operation]:
    data = tomllib.loads(read_data_file(f"version{version}.toml"))
    operations = []
    for name, table in data["operations"].items():
        inputs = data["pairs" if name == "kernel" else "inputs"]
        cases = [
            VectorCase(
                bug, kernel, input_name, inputs[input_name], setting[0] if setting else "k29"
            )
            for bug, kernel, input_name, *setting in table["cases"]
        ]
        bugs = {case.bug: data["bugs"][case.bug] for case in cases}
        operations.append(Operation(name, version, table["definition"], bugs, cases))
    return operations
