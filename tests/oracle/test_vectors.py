import hashlib
import json
import struct
from copy import deepcopy
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner
from flint import ctx
from jsonschema import Draft202012Validator

from k29.arithmetic.enclosure import Enclosure
from k29.cli import k29 as command
from k29.errors import Indeterminate, InputError
from k29.expressions.functions import as_real_function
from k29.games.move_path import MovePath
from k29.oracle.vectors import build_vector_files, documents as documents_module, write_vectors
from k29.oracle.vectors.cases import read_operations
from k29.oracle.vectors.values import PRECISION, encode_safe_moves, format_certified
from tests.support.vector_enclosures import is_correct
from tests.support.vector_floats import passes_vector

OPERATIONS = ["kernel", "stakes", "safe-moves", "norm-squared", "decisions"]
BUGS = {bug: None for operation in read_operations(1) for bug in operation.bugs}
PINNED = Path(__file__).with_name("vector_pins.txt")


@pytest.fixture(scope="module")
def files():
    return build_vector_files()


@pytest.fixture(scope="module")
def documents(files):
    return {operation: json.loads(files[f"k29-{operation}.json"]) for operation in OPERATIONS}


@pytest.fixture(scope="module")
def vectors(documents):
    return [(document, vector) for document in documents.values() for vector in document["vectors"]]


@pytest.fixture(scope="module")
def validator(files):
    schema = json.loads(files["k29-vectors.schema.json"])
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.fixture
def _cache_files(monkeypatch, files):
    monkeypatch.setattr(documents_module, "build_vector_files", lambda: files)


@pytest.fixture
def _set_arb_precision():
    with ctx.workprec(256):
        yield


def test_documents_version_1_match_schema(documents, validator):
    for document in documents.values():
        validator.validate(document)
        assert {vector["bug"] for vector in document["vectors"]} == document["bugs"].keys()


@pytest.mark.parametrize(
    "change",
    [
        {"result": "acceptable"},
        {"safe": []},
        {"x": [0.5]},
        {"x": ["1.5"]},
        {"kernel": {"name": "x"}},
    ],
)
def test_schema_malformed_vector_is_invalid(documents, validator, change):
    document = documents["safe-moves"]
    assert not validator.is_valid(document | {"vectors": [document["vectors"][0] | change]})


def compute_digest(vector):
    return hashlib.sha256(json.dumps(vector, sort_keys=True).encode()).hexdigest()[:16]


def test_vectors_published_digests_are_unchanged(files):
    """A new vector gets a new line in the file. A line that is there is never edited."""
    vectors = [vector for text in files.values() for vector in json.loads(text).get("vectors", ())]
    digests = [f"{compute_digest(vector)} {vector['id']}" for vector in vectors]
    assert sorted(digests) == sorted(PINNED.read_text().splitlines())
    assert len({vector["id"] for vector in vectors}) == len(vectors)


def test_inputs_as_float32_are_exact(vectors):
    for _, vector in vectors:
        rows = [*vector.get("history", ()), *vector.get("stakes", ()), vector, vector["kernel"]]
        texts = [row[key] for row in rows for key in ("p", "gamma", "sigma") if key in row]
        for text in texts + [t for row in rows for key in "abx" for t in row.get(key, ())]:
            assert struct.unpack("f", struct.pack("f", float(text)))[0] == Fraction(text)


def test_vectors_cover_kernels_rules_losses_and_dimensions(documents):
    def collect_values(operation, key):
        return {key(vector) for vector in documents[operation]["vectors"]}

    continuous = {"sobolev", "fermi-sobolev", "gaussian", "polynomial", "constant"}
    for operation in OPERATIONS:
        extra = {"indicator"} if operation in ("kernel", "decisions") else set()
        assert collect_values(operation, lambda v: v["kernel"]["name"]) == continuous | extra
    for operation in "stakes", "safe-moves":
        assert len(collect_values(operation, lambda v: (v["rule"], len(v["x"])))) == 2 * 3
    assert len(collect_values("decisions", lambda v: (v["loss"], len(v["safe"]) > 1))) == 3 * 2


@pytest.mark.usefixtures("_set_arb_precision")
@pytest.mark.parametrize("operation", OPERATIONS)
def test_answers_recomputed_in_arb_are_equal(documents, operation):
    assert [v["id"] for v in documents[operation]["vectors"] if not is_correct(operation, v)] == []


@pytest.mark.usefixtures("_set_arb_precision")
def test_is_correct_wrong_last_digit_or_missing_move_is_false(documents):
    value, moves = documents["kernel"]["vectors"][0], documents["safe-moves"]["vectors"]
    assert not is_correct(
        "kernel", value | {"value": str(Context(30).next_plus(Decimal(value["value"])))}
    )
    moved = deepcopy(moves[0])
    moved["safe"][0]["p"] = [str(Context(30).next_plus(Decimal(moved["safe"][0]["p"][0])))] * 2
    assert not is_correct("safe-moves", moved)
    several = next(vector for vector in moves if len(vector["safe"]) == 3)
    for i in range(3):
        fewer = several["safe"][:i] + several["safe"][i + 1 :]
        assert not is_correct("safe-moves", several | {"safe": fewer})


def test_float_implementation_without_bug_passes_all_vectors(vectors):
    assert [
        vector["id"] for document, vector in vectors if not passes_vector(document, vector)
    ] == []


@pytest.mark.parametrize("bug", BUGS)
def test_float_implementation_with_bug_fails_all_its_vectors(vectors, bug):
    targeting = [(document, vector) for document, vector in vectors if vector["bug"] == bug]
    assert targeting
    assert [
        vector["id"] for document, vector in targeting if passes_vector(document, vector, bug)
    ] == []


def test_answer_without_certificate_raises_indeterminate():
    with pytest.raises(Indeterminate, match="30 digits"):
        format_certified(Enclosure.between(1, 1 + Fraction(1, 10**29)))
    function = as_real_function("(p - 1/3)^2")
    with pytest.raises(Indeterminate, match="exactly one root"):
        encode_safe_moves(MovePath(lambda _, p, bits: function(p, bits), None, PRECISION))


@pytest.mark.usefixtures("_cache_files")
class TestWriting:
    def test_command_missing_directory_is_created(self, tmp_path, files):
        result = CliRunner().invoke(command, ["vectors", str(tmp_path / "a" / "b"), "--json"])
        assert result.exit_code == 0
        paths = map(Path, json.loads(result.output)["files"])
        assert {path.name: path.read_bytes().decode("ascii") for path in paths} == files

    def test_write_vectors_existing_files_replaces_only_vectors(self, tmp_path, files):
        (tmp_path / "schema.json").write_text("user data")
        (tmp_path / "k29-kernel.json").write_text('{"format": "k29-vectors"}')
        for _ in range(2):
            write_vectors(tmp_path)
        assert read_directory(tmp_path) == files | {"schema.json": "user data"}

    @pytest.mark.parametrize("text", ["user data", "[]", '{"format": "other"}'])
    def test_command_foreign_file_of_same_name_is_unchanged(self, tmp_path, text):
        (tmp_path / "k29-stakes.json").write_text(text)
        result = CliRunner().invoke(command, ["vectors", str(tmp_path)])
        assert (result.exit_code, "k29-stakes.json is not" in result.output) == (2, True)
        assert read_directory(tmp_path) == {"k29-stakes.json": text}

    def test_write_vectors_failure_leaves_directory_unchanged(self, tmp_path, monkeypatch, files):
        earlier = '{"format": "k29-vectors"}'
        (tmp_path / "k29-kernel.json").write_text(earlier)
        monkeypatch.setattr(
            documents_module, "build_vector_files", lambda: files | {"last": "\ud800"}
        )
        with pytest.raises(UnicodeError):
            write_vectors(tmp_path)
        assert read_directory(tmp_path) == {"k29-kernel.json": earlier}

    def test_write_vectors_invalid_directory_raises(self, tmp_path):
        (tmp_path / "file").write_text("user data")
        for directory in tmp_path / "file", "", "-":
            with pytest.raises(InputError, match="directory"):
                write_vectors(directory)
        assert read_directory(tmp_path) == {"file": "user data"}


def read_directory(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}
