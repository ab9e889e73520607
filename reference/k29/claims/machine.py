"""Programs for the monotone machine of `experts.machine`, and the semimeasure that they define."""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from k29.arithmetic.exact import Number, quote_value, validate_integer
from k29.errors import InputError
from k29.experts.machine import INSTRUCTIONS, MAX_STEPS, Machine, ProgramSet
from k29.games.moves import as_label


def assemble(text: str) -> str:
    """Encode instructions as input bits.

    Parameters
    ----------
    text
        Instructions from `01][~<>?`.

    Returns
    -------
    str
        The program, as the characters 0 and 1.

    Examples
    --------
    >>> assemble("011]")
    '000101100'
    """
    codes = {instruction: code for code, instruction in INSTRUCTIONS.items()}
    if unknown := set(text) - codes.keys():
        raise InputError(
            f"{quote_value(min(unknown))} is not one of the instructions {''.join(codes)}"
        )
    return "".join(codes[instruction] for instruction in text)


def machine_output(program: str, steps: int = 10_000) -> Iterator[int]:
    """Run the machine until it needs more input, or runs `steps` steps without output.

    Parameters
    ----------
    program
        The input, as the characters 0 and 1.
    steps
        The step limit for each output bit.

    Returns
    -------
    iterator of int
        The output bits. It may be infinite.

    Examples
    --------
    >>> list(machine_output(assemble("011")))
    [0, 1, 1]
    """
    if set(program) - {"0", "1"}:
        raise InputError(f"program must be 0s and 1s; got {quote_value(program)}; use assemble")
    machine, steps = Machine(), validate_integer(steps, "steps", 1, MAX_STEPS)
    while True:
        machine, output = machine.run(steps)
        if output is not None:
            yield output
        elif len(machine.program) < len(program):
            machine = machine.feed_bit(program[len(machine.program)])
        else:
            return


def levin_semimeasure(labels: Iterable[Number], length: int = 16, steps: int = 64) -> Fraction:
    """Compute M_{L,T}, a lower bound on Levin's universal semimeasure M.

    Parameters
    ----------
    labels
        The sequence s, such as "0101".
    length
        L, the maximum length of a program in bits. It is at most 28.
    steps
        T, the step limit for each output bit.

    Returns
    -------
    Fraction
        Σ 2^−length over the minimal programs whose output starts with s.

    Examples
    --------
    >>> levin_semimeasure("010101", 8)
    Fraction(1, 128)
    """
    programs = ProgramSet(length, steps)
    for y in labels:
        programs.observe(as_label(y))
    return programs.mass
