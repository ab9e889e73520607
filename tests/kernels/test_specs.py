import pickle
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

from k29.arithmetic.enclosure import may_be_equal
from k29.errors import InputError
from k29.kernels import Gaussian, Sobolev, as_kernel, parse_kernel, read_kernel_spec
from k29.kernels.specs import MAX_SPEC_LENGTH
from tests.support.assertions import raises_with_message

NAMES = "p", "x1", "x2"
KNOWN = (
    " is not a kernel; the kernels are sobolev, fermi-sobolev, constant, indicator, "
    "gaussian:SIGMA, polynomial:DEGREE, bins:COUNT, features(...), expression(...), "
    "and their sums and products"
)


@pytest.mark.parametrize(
    ("text", "spec"),
    [
        (" Sobolev ", "sobolev"),
        ("Fermi-Sobolev", "fermi-sobolev"),
        ("GAUSSIAN: 1e-3+constant", "gaussian:1/1000+constant"),
        ("gaussian:5%", "gaussian:1/20"),
        ("gaussian:0x1p-3", "gaussian:1/8"),
        ("gaussian(0.1)", "gaussian:1/10"),
        ("polynomial:03", "polynomial:3"),
        ("gaussian:1/2*sobolev", "gaussian:1/2*sobolev"),
        ("0.1 * gaussian:2[x2, p]", "1/10*gaussian:2[x2,p]"),
        ("sobolev*2", "2*sobolev"),
        ("1/3*(sobolev + constant)*indicator[x1]", "(1/3*(sobolev+constant))*indicator[x1]"),
        ("(sobolev[p]*indicator[x2])[x2,p]", "(sobolev[p]*indicator[x2])[x2,p]"),
        ("features(1, p^2, cos(x1))", "features(1, p**2, cos(x1))"),
        ("expression(min(x2, x2'))[x2]", "expression(min(x2, x2'))[x2]"),
    ],
)
def test_parse_kernel_normalizes_spec(text, spec):
    assert parse_kernel(text, NAMES).spec(NAMES) == spec
    assert parse_kernel(spec, NAMES).spec(NAMES) == spec


LEAVES = ["sobolev[x1]", "gaussian:0.3", "polynomial:2[p,x2]", "features(p - 2*x1, x2)", "constant"]
kernels = st.recursive(
    st.sampled_from([parse_kernel(spec, NAMES) for spec in LEAVES]),
    lambda parts: st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a: a * Fraction(2, 3), parts),
        st.builds(lambda a, order: a.on(*order), parts, st.permutations(range(3))),
    ),
    max_leaves=5,
)


@given(kernels)
def test_spec_round_trip_preserves_kernel(kernel):
    again, a, b = parse_kernel(kernel.spec(NAMES), NAMES), ["1/7", "1/3", 1], ["4/5", "1/2", "1/9"]
    assert again.spec(NAMES) == kernel.spec(NAMES)
    assert may_be_equal(again(a, b), kernel(a, b))


@given(kernels)
def test_kernel_pickle_round_trip_keeps_spec_and_constant(kernel):
    expected = kernel.enclose_c_squared(3)
    restored = pickle.loads(pickle.dumps(kernel))
    assert restored.spec(NAMES) == kernel.spec(NAMES)
    assert restored.positive
    assert may_be_equal(restored.enclose_c_squared(3), expected)


@pytest.mark.parametrize(
    "text",
    [
        "sobolve",
        "2",
        "sobolev-constant",
        "sobolev(1)",
        "gaussian(1, 2)",
        "gaussian(1, sigma=1)",
        "features()",
        "expression(p, p)",
        "[sobolev]",
    ],
)
def test_parse_kernel_unknown_form_lists_kernels(text):
    with raises_with_message(InputError, repr(text) + KNOWN):
        parse_kernel(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gaussian", "'gaussian' needs a number, as in gaussian:SIGMA; the value is missing"),
        (
            "sobolev + gaussian:sqrt(0.03)",
            "'gaussian:sqrt(0.03)' needs a number, as in gaussian:SIGMA; "
            "'sqrt(0.03)' is not a number",
        ),
        ("gaussian:0.1 sobolev", "cannot read 'gaussian:0.1 sobolev': invalid syntax"),
        ("bins:0", "the number of bins must be a whole number from 1 to 1000000, not 0"),
        ("gaussian:-1", "a Gaussian's width must be positive, not -1"),
        ("-2*sobolev", "a kernel's scale must be positive, not -2"),
        ("sobolev[x3]", "'x3' is not one of the coordinates: p, x1, x2"),
        ("sobolev[x1][p]", "'x1' is not one of the coordinates: p"),
        ("sobolev[p,p]", "choose one or more coordinates, each of them once"),
        ("+".join(["constant"] * 201), "a kernel's parts may be nested at most 200 deep"),
        ("sobolev".ljust(4_000_001), "a kernel's spec may have at most 4,000,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_parse_kernel_error_names_cause(text, message):
    with raises_with_message(InputError, message):
        parse_kernel(text, NAMES)


def test_parse_kernel_accepts_input_at_limits():
    assert parse_kernel("+".join(["constant"] * 200).ljust(4_000_000))(0, 0) == 200
    assert parse_kernel(Gaussian("1e-3000").spec(["p"])).sigma == Fraction(1, 10**3000)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "sobolev\0",
        "(" * 3000 + "sobolev" + ")" * 3000,
        "-" * 9000 + "sobolev",
        "gaussian:1e999999999",
        "polynomial:1e3000",
        "9**9**9*sobolev",
        "features(9**9**9)",
        "features((((p + 3)**100)**100)**100)",
    ],
    ids=lambda text: repr(text[:20]),
)
def test_parse_kernel_pathological_text_is_refused(text):
    with pytest.raises(InputError):
        parse_kernel(text).c_squared(1)


@pytest.mark.parametrize("form", ["{}", "features({})", "gaussian({})", "sobolev[{}]"])
def test_parser_never_executes_text(form, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        parse_kernel(form.format('open("ran", "w")'))
    assert not list(tmp_path.iterdir())


def test_as_kernel_validates_kernel_and_dimension():
    kernel = Sobolev()
    assert as_kernel(kernel, 100) is kernel
    assert parse_kernel("sobolev[p]").coordinates == as_kernel("sobolev[p]", 0).coordinates == [0]
    assert as_kernel("indicator[x2]", 2).coordinates == [2]
    assert as_kernel("indicator[x1]", 2, forecast=False).coordinates == [0]
    with raises_with_message(InputError, "3 is neither a kernel nor a spec such as 'sobolev'"):
        as_kernel(3, 0)
    with raises_with_message(
        InputError, "the number of object coordinates must be a whole number from 0 to 100, not 101"
    ):
        as_kernel(kernel, 101)
    with raises_with_message(
        InputError,
        "the kernel is not continuous in the forecast p, so a safe move may not exist; "
        "put the indicator on objects, as in sobolev[p]*indicator[x1], or randomize the forecasts",
    ):
        as_kernel("sobolev+indicator", 1)


def test_as_kernel_refuses_discontinuity_only_in_forecast():
    assert as_kernel("sobolev[p]*indicator[x1]", 1).is_discontinuous_along(1)
    with pytest.raises(InputError, match="not continuous in the forecast"):
        as_kernel("indicator[p]*sobolev[x1]", 1)


def test_as_kernel_admits_bins_on_forecast_only_if_randomized():
    assert as_kernel("bins:10[p]", 0, randomized=True).spec(["p"]) == "bins:10[p]"
    assert as_kernel("sobolev[p]*bins:10[x1]", 1).positive
    with pytest.raises(InputError, match="not continuous in the forecast"):
        as_kernel("bins:10[p]", 0)


def test_as_kernel_class_count_names_each_forecast():
    names = "p1", "p2", "p3", "x1"
    kernel = as_kernel("gaussian:1[p]*features(p2, x1)", 1, class_count=3)
    assert kernel.spec(names) == "gaussian:1[p1,p2,p3]*features(p2, x1)"
    with pytest.raises(InputError, match="not continuous in the forecast"):
        as_kernel("indicator[p3]", 1, class_count=3)


@pytest.mark.parametrize(
    ("column_names", "text", "expected"),
    [
        (["age", "city"], "sobolev[p,age]*indicator[city]", "sobolev[p,x1]*indicator[x2]"),
        (["home", "home team"], "indicator[home team]+sobolev[home]", "indicator[x2]+sobolev[x1]"),
        (["größe", "a.b"], "features(größe*a.b, x1)", "features(x1*x2, x1)"),
        (["e", "cos"], "expression(cos(1e-3*e*e') + cos)", "expression(cos(1e-3*x1*x1') + x2)"),
        (["x2", "p"], "sobolev[p,x2]", "sobolev[p,x2]"),
        (
            ["fermi", "gaussian"],
            "fermi-sobolev[fermi]+gaussian:1[gaussian]",
            "fermi-sobolev[x1]+gaussian:1[x2]",
        ),
    ],
)
def test_as_kernel_column_names_give_canonical_spec(column_names, text, expected):
    assert as_kernel(text, 2, column_names=column_names).spec(NAMES) == expected


def test_read_kernel_spec_reads_file_only_when_called(tmp_path):
    path = tmp_path / "kernel.txt"
    path.write_text("features(1,\r\n  p)\n", encoding="utf-8-sig")
    assert parse_kernel(read_kernel_spec(f"@{path}")).spec(["p"]) == "features(1, p)"
    with pytest.raises(InputError, match="invalid syntax"):
        as_kernel(f"@{path}", 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b" \n", "is empty"),
        (b"\xff", "not UTF-8"),
        (b"p" * 5_000_000, "more than"),
    ],
    ids=["missing", "empty", "binary", "long"],
)
def test_read_kernel_spec_bad_file_names_cause(tmp_path, content, cause):
    path = tmp_path / "kernel.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_kernel_spec(f"@{path}")


def test_read_kernel_spec_file_of_maximum_length_is_read_whole(tmp_path):
    (path := tmp_path / "kernel.txt").write_text("x" * MAX_SPEC_LENGTH)
    assert len(read_kernel_spec(f"@{path}")) == MAX_SPEC_LENGTH


def test_parse_kernel_column_named_as_a_kernel_keeps_the_kernel():
    kernel = parse_kernel("Sobolev[p]*indicator[x1]", NAMES, column_names=["Sobolev", "indicator"])
    assert kernel.spec(NAMES) == "sobolev[p]*indicator[x1]"


@pytest.mark.parametrize(("name", "names"), [("x9", ["p1", "p2", "x1"]), ("p", ["x1"])])
def test_parse_kernel_unknown_coordinate_is_not_taken_for_the_classes(name, names):
    with pytest.raises(InputError, match=f"'{name}' is not one of the coordinates"):
        parse_kernel(f"sobolev[{name}]", names)
