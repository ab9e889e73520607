"""Σ wᵢ·min(keyᵢ, key) over growing prefixes of a list of rows, in a Fenwick tree."""

from k29.arithmetic.double_word.balls import ZERO, add, multiply, negate
from k29.arithmetic.double_word.compilation import compile_entry_point
from k29.arithmetic.double_word.machine import Floats, Integers, load_ball, store_ball


@compile_entry_point
def sum_prefix_minima(
    sources: tuple[Floats, Floats, Integers],
    queries: tuple[Floats, Integers, Integers],
    tree: Floats,
    out: Floats,
) -> None:
    """For each query, the sum over a prefix of the sources.

    `sources` are the weights, the keys and the slots. `queries` are the keys, the slots and the
    lengths of their prefixes, which do not decrease. A source's key is below a query's exactly if
    its slot is at most the query's. `tree` is zero, with shape (largest query slot + 2, 3, 2): each
    node has a sum of weight·key and a sum of weights.
    """
    weights, keys, slots = sources
    query_keys, query_slots, prefix_lengths = queries
    total_weight, source = ZERO, 0
    for query in range(len(query_slots)):
        while source < prefix_lengths[query]:
            weight = load_ball(weights, source)
            product, total_weight = (
                multiply(weight, load_ball(keys, source)),
                add(total_weight, weight),
            )
            node = slots[source] + 1
            while node < len(tree):
                store_ball(tree[node], 0, add(load_ball(tree[node], 0), product))
                store_ball(tree[node], 1, add(load_ball(tree[node], 1), weight))
                node += node & -node
            source += 1
        below, weight_below, node = ZERO, ZERO, query_slots[query] + 1
        while node:
            below = add(below, load_ball(tree[node], 0))
            weight_below = add(weight_below, load_ball(tree[node], 1))
            node -= node & -node
        weight_above = add(total_weight, negate(weight_below))
        store_ball(out, query, add(below, multiply(weight_above, load_ball(query_keys, query))))
