"""Traces: a game as JSON Lines, with a header, one line a round, and a last line of totals."""

import json
import weakref
from array import array
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, TextIO

from k29.arithmetic.exact import parse_number, quote_value
from k29.errors import InputError
from k29.files.streams import (
    PathLike,
    get_source_name,
    iterate_lines,
    open_text,
    translate_read_errors,
)
from k29.files.writing import open_atomic
from k29.verification.config import Values
from k29.verification.outcome import encode_value

FORMAT, LATEST_VERSION = "k29-trace", 2
DEFAULT_TARGET = "probability"
TARGETS = (DEFAULT_TARGET, "mean", "quantile", "classes")
HEADER, TOTALS = 0, -1
"""The round numbers by which `Trace.get_location` refers to the first and the last line."""

_VERSION_2_KEYS = frozenset(
    {"target", "skipped_rows", "sort", "reverse", "categories", "level", "label_range"}
    | {"classes", "randomized", "history", "seed", "experts", "weights", "length"}
    | {"forecast_column"}
)


def build_header(settings: Mapping[str, object]) -> dict[str, object]:
    """Return the header for `settings`, with the lowest version that can hold them."""
    target = settings.get("target", DEFAULT_TARGET)
    others = {key: value for key, value in settings.items() if key != "target"}
    is_variant_audit = others.get("game") == "audit" and others.keys() & {"discount", "sceptic"}
    if target == DEFAULT_TARGET and _VERSION_2_KEYS.isdisjoint(others) and not is_variant_audit:
        return {"format": FORMAT, "version": 1, **others}
    return {"format": FORMAT, "version": 2, "target": target, **others}


class TraceWriter:
    """Writes the header at once, and then each line as it is given."""

    def __init__(self, file: TextIO, settings: Mapping[str, object], digits: int) -> None:
        self._file, self.digits, self._round_count = file, digits, 0
        self._write_line(build_header(settings), {})

    def write_round(self, encoded_move: Mapping[str, object], values: Values) -> None:
        """Write the next round. `encoded_move` comes from a `RoundFormat`."""
        self._round_count += 1
        self._write_line({"n": self._round_count, **encoded_move}, values)

    def write_totals(self, totals: Values) -> None:
        """Write the last line, without which the trace is incomplete."""
        self._write_line({"rounds": self._round_count}, totals)

    def _write_line(self, record: dict[str, object], values: Values) -> None:
        for name, value in values.items():
            record[name] = encode_value(name, value, self.digits)
        self._file.write(json.dumps(record) + "\n")


@contextmanager
def write_trace(
    path: PathLike, settings: Mapping[str, object], digits: int
) -> Iterator[TraceWriter]:
    """Write a trace that replaces `path` when the `with` block ends without an error."""
    with open_atomic(path) as file:
        yield TraceWriter(file, settings, digits)


class Trace:
    """A trace of version 1 or 2, which is read from its file one line at a time.

    Opening it validates the header, the last line and the number of rounds, so a truncated trace
    is rejected before any round is judged. The file stays open as long as this object exists.

    Attributes
    ----------
    version : int
    settings : dict
        The header without `format` and `version`. It has `target` only if that is not
        "probability", whichever the version.
    totals : dict
        The last line without `rounds`.
    """

    def __init__(self, path: PathLike) -> None:
        self.source = get_source_name(path)
        self._file = open_text(path)
        weakref.finalize(self, self._file.close)
        self._line_numbers = array("q")
        last_line = ""
        for line_number, last_line in self._iterate_nonblank_lines():
            self._line_numbers.append(line_number)
            if len(self._line_numbers) == 1:
                with self.locate_errors(HEADER):
                    self.version, self.settings = _parse_header(last_line)
        if not self._line_numbers:
            raise InputError(f"{self.source} is empty, so it is not a trace")
        with self.locate_errors(TOTALS):
            self.totals = _parse_totals(last_line, len(self._line_numbers) - 2)

    def __len__(self) -> int:
        return len(self._line_numbers) - 2

    def get_location(self, round_number: int) -> str:
        """Return the file and line of a round, of `HEADER` or of `TOTALS`."""
        return f"{self.source}, line {self._line_numbers[round_number]}"

    @contextmanager
    def locate_errors(self, round_number: int) -> Iterator[None]:
        """Prefix the location of a round to any `InputError` from the `with` block."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.get_location(round_number)}: {error}") from None

    def iterate_records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Yield each round's number and JSON object. Only one iteration may run at a time."""
        round_number = 0
        for _, line in islice(self._iterate_nonblank_lines(), 1, len(self) + 1):
            round_number += 1
            try:
                record = _parse_object(line)
                if type(record.get("n")) is not int or record["n"] != round_number:
                    raise InputError(
                        f"expected round {round_number}, so a line is missing or out of order"
                    )
            except InputError as error:
                raise InputError(f"{self.get_location(round_number)}: {error}") from None
            yield round_number, record
        if round_number != len(self):
            raise InputError(f"{self.source} was truncated while it was being read")

    def _iterate_nonblank_lines(self) -> Iterator[tuple[int, str]]:
        with translate_read_errors(self._file, self.source):
            for line_number, line in enumerate(iterate_lines(self._file), 1):
                if line and not line.isspace():
                    yield line_number, line


def validate_provenance(header: Mapping[str, object], dimension: int) -> dict[str, Any]:
    """Return the keys of `header` that describe the input data, which decide no verdict.

    Raises `InputError` if one is malformed, or does not fit objects of `dimension` coordinates.
    """
    provenance: dict[str, Any] = {}
    for key, (expected_type, description) in _PROVENANCE_TYPES.items():
        if key in header:
            if type(header[key]) is not expected_type:
                raise InputError(f"{key} must be {description}, not {quote_value(header[key])}")
            provenance[key] = header[key]
    names = provenance.get("objects", [""] * dimension)
    if len(names) != dimension or not _is_string_list(names):
        raise InputError(f"objects must be the names of {dimension} columns")
    for name, bounds in provenance.get("ranges", {}).items():
        if name not in names or not _is_string_list(bounds) or len(bounds) != 2:
            raise InputError(f"the range of {quote_value(name)} must be two numbers, for an object")
        if parse_number(bounds[0]) > parse_number(bounds[1]):
            raise InputError(f"the range of {quote_value(name)} must have its lower end first")
    for name, values in provenance.get("categories", {}).items():
        if name not in names or not _is_string_list(values) or len(set(values)) < len(values):
            raise InputError(
                f"the categories of {quote_value(name)} must be distinct names, for an object"
            )
    if provenance.get("skipped_rows", 0) < 0:
        raise InputError(f"skipped_rows must not be negative; got {provenance['skipped_rows']}")
    return provenance


_PROVENANCE_TYPES: dict[str, tuple[type, str]] = {
    "label": (str, "text"),
    "objects": (list, "a list"),
    "ranges": (dict, "an object"),
    "skipped_rows": (int, "a whole number"),
    "sort": (str, "text"),
    "reverse": (bool, "true or false"),
    "categories": (dict, "an object"),
}


def _is_string_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _parse_header(line: str) -> tuple[int, dict[str, Any]]:
    if FORMAT not in line or (header := _parse_object(line)).pop("format", None) != FORMAT:
        raise InputError("this is not a k29 trace; `k29 forecast --trace OUT` writes one")
    if type(version := header.pop("version", None)) is not int:
        raise InputError(f"version must be a whole number, not {quote_value(version)}")
    if not 1 <= version <= LATEST_VERSION:
        raise InputError(
            f"the trace has version {quote_value(version)}, and this k29 reads versions 1 to "
            f"{LATEST_VERSION}; a newer k29 may read it"
        )
    if version == 1:
        if newer_keys := _VERSION_2_KEYS.intersection(header):
            raise InputError(f"{quote_value(min(newer_keys))} is not a setting of version 1")
    elif (target := header.get("target")) not in TARGETS:
        raise InputError(f"target must be one of {', '.join(TARGETS)}; got {quote_value(target)}")
    elif target == DEFAULT_TARGET:
        del header["target"]
    return version, header


def _parse_totals(line: str, round_count: int) -> dict[str, Any]:
    try:
        totals = _parse_object(line)
    except InputError:
        totals = {}
    if round_count < 0 or "n" in totals or "rounds" not in totals:
        raise InputError("the trace is incomplete: it does not end with its line of totals")
    if type(expected := totals.pop("rounds")) is not int or expected != round_count:
        raise InputError(
            f"the trace should have {quote_value(expected)} rounds, but has {round_count}"
        )
    return totals


def _parse_object(line: str) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the line is not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise InputError("the line is not a JSON object")
    return record


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError("a key is repeated")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_reject_duplicate_keys)
