"""The part of a trace's header that determines Sₙ: the target, the loss and the kernel."""

from collections.abc import Iterable, Mapping

from k29.specification.arithmetic import HALF, SpecificationError
from k29.specification.games import GameRules, build_label_space
from k29.specification.losses import Loss
from k29.specification.parsing.fields import Fields, parse_number, pop_field, pop_name_count
from k29.specification.parsing.kernels import parse_kernel

TARGET_LOSSES = {
    "probability": ["absolute", "square", "log"],
    "mean": ["square"],
    "quantile": ["pinball", "absolute"],
    "classes": [],
}


def parse_rules(header: Mapping[str, object], dimension: int) -> GameRules:
    """Parse the part of a trace's header that determines Sₙ.

    Parameters
    ----------
    header
        It has `kernel`, and any of `rule`, `loss`, `target` and the target's options.
    dimension
        The number of object coordinates.

    Returns
    -------
    GameRules
        The first argument of `enclose_stakes`.

    Examples
    --------
    >>> parse_rules({"kernel": "sobolev", "target": "classes", "classes": ["a", "b"]}, 1).names
    ('p1', 'p2', 'x1')
    """
    fields = dict(header)
    rule = pop_field(fields, "rule", str, ["k29", "original"], default="k29")
    return parse_game(fields, dimension, rule)


def parse_game(header: Fields, dimension: int, rule: str) -> GameRules:
    """Remove the keys of the target, the loss and the kernel from `header`, and parse them."""
    target = pop_field(header, "target", str, TARGET_LOSSES, default="probability")
    level, class_count, history, loss = HALF, 0, None, None
    if target == "quantile" and not 0 < (level := parse_number(header.pop("level", None))) < 1:
        raise SpecificationError(f"level must be strictly between 0 and 1; got {level}")
    if target in ("mean", "quantile"):
        header.pop("label_range", None)  # The trace's labels are already scaled.
    if target == "classes" and not 2 <= (class_count := pop_name_count(header, "classes")) <= 32:
        raise SpecificationError(f"there must be from 2 to 32 classes; got {class_count}")
    names: Iterable[str] = [f"p{j + 1}" for j in range(class_count)] or ["p"]
    if "loss" in header and not class_count:
        name = pop_field(header, "loss", str, TARGET_LOSSES[target])
        if name == "absolute" and level != HALF:
            raise SpecificationError(f"absolute loss requires the level 1/2; got {level}")
        is_median = (target, name) == ("quantile", "absolute")
        loss, names = Loss("median" if is_median else name, level), []
    elif not class_count and pop_field(header, "randomized", bool, default=False):
        history = pop_field(header, "history", str, ["expected", "sampled"], default="expected")
        pop_field(header, "seed", int, range(2**64), default=0)  # Draws are not replayed.
    names = (*names, *(f"x{j + 1}" for j in range(dimension)))
    kernel = parse_kernel(pop_field(header, "kernel", str), names)
    space = build_label_space(target, rule, level, class_count)
    return GameRules(target, space, class_count, history, loss, names, kernel)
