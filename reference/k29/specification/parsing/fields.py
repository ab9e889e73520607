"""The numbers and the JSON fields of one line of a trace."""

import json
import re
import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from flint import fmpq, fmpz

from k29.specification.arithmetic import SpecificationError

type Fields = dict[str, object]

MAX_NUMBER_LENGTH, MAX_EXPONENT = 100_000, 9999

_RATIO = re.compile(r"([-+]?)(\d+)\s*/\s*(0*+\d+)", re.ASCII)
_DECIMAL = re.compile(r"([-+]?)(?=\.?\d)(\d*+)\.?(\d*)(?:e([-+]?\d{1,9}))?\s*(%?)", re.ASCII)
_HEXADECIMAL = re.compile(r"([-+]?)0x(?=\.?\w)([0-9a-f]*+)\.?([0-9a-f]*)(?:p([-+]?[0-9]{1,9}))?()")


def parse_number(text: object) -> fmpq:
    """The exact value of a string such as `3/10`, `0.3`, `3e-1`, `30%` or `0x1.8p-1`."""
    if isinstance(text, str) and len(text) <= MAX_NUMBER_LENGTH:
        source = text.strip().lower().replace("\N{MINUS SIGN}", "-")
        sign = -1 if source.startswith("-") else 1
        if match := _RATIO.fullmatch(source):
            return sign * fmpq(fmpz(match[2]), fmpz(match[3]))
        match = _DECIMAL.fullmatch(source) or _HEXADECIMAL.fullmatch(source)
        if match and match[2] + match[3] and abs(exponent := int(match[4] or 0)) <= MAX_EXPONENT:
            digits, fraction_length = match[2] + match[3], len(match[3])
            if match.re is _HEXADECIMAL:
                return sign * int(digits, 16) * fmpq(2) ** (exponent - 4 * fraction_length)
            exponent -= fraction_length + 2 * len(match[5])
            return sign * fmpq(fmpz(digits)) * fmpq(10) ** exponent
    raise SpecificationError(f'expected a number such as "3/10"; got {reprlib.repr(text)}')


@contextmanager
def locate_errors(line_number: int) -> Iterator[None]:
    try:
        yield
    except SpecificationError as error:
        raise SpecificationError(f"line {line_number}: {error}") from None


def parse_line(line: str) -> Fields:
    def reject_repeated_keys(pairs: list[tuple[str, object]]) -> Fields:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a key is repeated")
        return dict(pairs)

    try:
        fields = json.loads(line, object_pairs_hook=reject_repeated_keys)
    except (ValueError, RecursionError) as error:
        raise SpecificationError(f"the line is not valid JSON: {error}") from None
    if not isinstance(fields, dict):
        raise SpecificationError("the line is not a JSON object")
    return fields


def pop_field[T](
    fields: Fields, key: str, kind: type[T], allowed: Collection[T] = (), default: T | None = None
) -> T:
    value = fields.pop(key, default)
    if type(value) is kind and (not allowed or value in allowed):
        return value
    if isinstance(allowed, range):
        expected = f"from {allowed[0]} to {allowed[-1]}"
    else:
        expected = " or ".join(map(str, allowed)) or f"of type {kind.__name__}"
    raise SpecificationError(
        f"the specification requires {key} to be {expected}; got {reprlib.repr(value)}"
    )


def pop_name_count(header: Fields, key: str) -> int:
    names = pop_field(header, key, list)
    if not names or len({name for name in names if isinstance(name, str)}) < len(names):
        raise SpecificationError(f"{key} must be a non-empty list of distinct names")
    return len(names)
