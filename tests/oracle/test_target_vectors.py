"""The vectors of format version 2, against the specification and a float implementation."""

import json
import re
from decimal import Context, Decimal

import pytest
from flint import arb, ctx, fmpq
from jsonschema import Draft202012Validator

from k29.oracle.vectors import build_vector_files
from k29.oracle.vectors.cases import read_operations
from k29.specification import parse_rules
from k29.specification.algorithm import compute_gain, compute_stake, list_terms
from k29.specification.arithmetic import compute_dot
from k29.specification.games import Round
from k29.specification.parsing.fields import parse_number
from tests.support.target_vector_floats import passes_target_vector
from tests.support.vector_enclosures import has_all_safe_moves, rounds_to

OPERATIONS = read_operations(2)
BUGS = {bug: None for operation in OPERATIONS for bug in operation.bugs}


@pytest.fixture(scope="module")
def files():
    return {name: json.loads(text) for name, text in build_vector_files().items()}


@pytest.fixture(scope="module")
def vectors(files):
    documents = [files[f"k29-{operation.name}.json"] for operation in OPERATIONS]
    return [(document, vector) for document in documents for vector in document["vectors"]]


def parse_vector_rules(vector):
    target = vector["target"]
    header = {key: vector[key] for key in ("rule", "loss") if key in vector}
    header |= {"kernel": ":".join(map(str, vector["kernel"].values())), "target": target["name"]}
    header |= {key: target[key] for key in ("level", "history") if key in target}
    header |= {"classes": list(map(str, range(target.get("class_count", 0))))}
    return parse_rules(header | {"randomized": "history" in target}, len(vector["history"][0]["x"]))


def parse_round(line):
    p = line["p"] if isinstance(line["p"], list) else [line["p"]]
    return Round(
        tuple(map(parse_number, line["x"])),
        parse_number(str(line.get("y", 1))),
        tuple(map(parse_number, p)),
        parse_number(line["gamma"]) if "gamma" in line else None,
        [tuple(map(parse_number, pair)) for pair in line.get("distribution", ())],
    )


@ctx.workprec(256)
def is_correct(operation, vector):
    rules = parse_vector_rules(vector)
    K, space, rounds = rules.build_stake_kernel(), rules.space, map(parse_round, vector["history"])
    past = [term for each in rounds for term in list_terms(space, rules.list_atoms(each), each.y)]
    if operation == "target-norm-squared":
        value = sum(compute_dot(r, s) * K(a, b) for a, r in past for b, s in past)
        return rounds_to(arb(value), vector["value"])
    if operation == "target-safe-moves":
        x = list(map(parse_number, vector["x"]))
        # For real labels, γ = p under every loss.
        return has_all_safe_moves(
            {"safe": vector["safe"]},
            lambda _, p: arb(compute_stake(K, past, (p, *x), space.b([p]))[0]),
        )
    for line in vector.get("moves", [vector]):
        move = rules.list_atoms(parse_round(line | {"x": vector["x"]}))
        stakes = [compute_stake(K, past, atom.z, space.b(atom.p)) for atom in move]
        gain = compute_gain(space, move, stakes)
        if operation == "class-moves":
            return abs(sum(move[0].p) - 1) + gain < fmpq(1, 10**29)
        texts = [line["gain"], *(text for stake in line["stakes"] for text in stake)]
        values = [gain, *(value for stake in stakes for value in stake)]
        if not all(map(rounds_to, map(arb, values), texts, strict=True)):
            return False
    return True


def test_documents_version_2_match_schema_and_malformed_vectors_do_not(files):
    Draft202012Validator.check_schema(schema := files["k29-vectors-2.schema.json"])
    validator = Draft202012Validator(schema)
    for operation in OPERATIONS:
        validator.validate(document := files[f"k29-{operation.name}.json"])
        for change in {"target": {"name": "quantile"}}, {"history": [{"p": "0"}]}, {"extra": 1}:
            assert not validator.is_valid(document | {"vectors": [document["vectors"][0] | change]})


def test_vectors_cover_every_target_history_and_loss(vectors):
    targets = {(v["target"]["name"], v["target"].get("history"), v.get("loss")) for _, v in vectors}
    assert targets >= {
        *((name, None, None) for name in ("mean", "quantile", "classes")),
        *(("probability", history, None) for history in ("expected", "sampled")),
        *(("quantile", None, loss) for loss in ("pinball", "absolute")),
        ("mean", None, "square"),
    }


def test_inputs_are_multiples_of_one_64th(vectors):
    for _, vector in vectors:
        moves = [[move["p"], move.get("distribution")] for move in vector.get("moves", ())]
        text = json.dumps([vector["target"], vector["history"], vector.get("x"), moves])
        assert all(Decimal(number) * 64 % 1 == 0 for number in re.findall(r"[\d.]+", text))


def test_answers_recomputed_by_specification_are_equal(vectors):
    assert [v["id"] for document, v in vectors if not is_correct(document["operation"], v)] == []


def test_is_correct_wrong_answer_is_false(files):
    def increment_last_digit(text):
        return str(Context(30).next_plus(Decimal(text)))

    gains, safe, move, norm = (files[f"k29-{each.name}.json"]["vectors"][0] for each in OPERATIONS)
    line = gains["moves"][1] | {"gain": increment_last_digit(gains["moves"][1]["gain"])}
    assert not is_correct("target-gains", gains | {"moves": [line]})
    assert not is_correct("target-safe-moves", safe | {"safe": safe["safe"][1:]})
    assert not is_correct("class-moves", move | {"p": move["p"][::-1]})
    assert not is_correct(
        "target-norm-squared", norm | {"value": increment_last_digit(norm["value"])}
    )


def test_float_implementation_without_bug_passes_all_vectors(vectors):
    assert [v["id"] for document, v in vectors if not passes_target_vector(document, v)] == []


@pytest.mark.parametrize("bug", BUGS)
def test_float_implementation_with_bug_fails_all_its_vectors(vectors, bug):
    targeting = [(document, vector) for document, vector in vectors if vector["bug"] == bug]
    assert [v["id"] for document, v in targeting if passes_target_vector(document, v, bug)] == []
