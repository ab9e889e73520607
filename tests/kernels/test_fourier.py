import pickle
from fractions import Fraction

import numpy as np
import pytest

import k29
from k29.errors import InputError
from k29.kernels import Features, Fourier, get_coordinate_names, parse_kernel
from tests.support.arb import contains, to_arb

NAMES = get_coordinate_names(2)


def create_kernel(feature_count=4, amplitudes=1):
    generator = np.random.default_rng(0)
    frequencies = generator.normal(size=(feature_count, 3))
    return Fourier(frequencies, generator.uniform(-3, 3, feature_count), amplitudes)


def test_fourier_value_contains_definition_outside_unit_cube():
    kernel = create_kernel(amplitudes=["1/2", -1, 2, 0.1])
    a, b = [Fraction(1, 3), Fraction(-7), Fraction(10**9)], [Fraction(1), Fraction(0), Fraction(5)]

    def compute_features(point):
        rows = zip(kernel.amplitudes, kernel.frequencies, kernel.phases, strict=True)
        for amplitude, frequencies, phase in rows:
            angle = sum(w * t for w, t in zip(frequencies, point, strict=True)) + phase
            yield to_arb(amplitude) * to_arb(angle).cos()

    expected = sum(s * t for s, t in zip(compute_features(a), compute_features(b), strict=True))
    assert contains(kernel(a, b), expected)


def test_fourier_spec_and_pickle_restore_arrays():
    kernel = create_kernel(amplitudes=-0.25)
    for restored in parse_kernel(kernel.spec(NAMES), NAMES), pickle.loads(pickle.dumps(kernel)):
        assert type(restored) is Fourier
        assert restored.frequencies == kernel.frequencies
        assert (restored.phases, restored.amplitudes) == (kernel.phases, kernel.amplitudes)


def test_parse_kernel_recognizes_any_affine_angle_and_keeps_text():
    spec = "features(-cos(0.5 - (x2 + p)*3 + p/2)/4, cos(x1))"
    kernel = parse_kernel(spec, NAMES)
    assert kernel.frequencies == ((Fraction(-5, 2), 0, -3), (0, 1, 0))
    assert (kernel.phases, kernel.amplitudes) == ((Fraction(1, 2), 0), (Fraction(-1, 4), 1))
    assert kernel.spec(NAMES) == spec


@pytest.mark.parametrize(
    "feature",
    [
        "cos(p*x1)",
        "p*cos(p)",
        "cos(p)+1",
        "cos(cos(p))",
        "cos(p)+cos(x1)",
        "cos(pi*p)",
        "cos(p/0)",
        pytest.param("cos((p*1e3000 + 1)*1e3000*1e3000*1e3000)", id="huge frequency"),
        "1",
    ],
)
def test_parse_kernel_other_features_are_not_fourier(feature):
    assert type(parse_kernel(f"features(cos(p), {feature})", NAMES)) is Features


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1, 2], [3]], [0, 0]), "of one nonzero length"),
        (([], []), "one or more rows"),
        (([[]], [0]), "of one nonzero length"),
        ((3, [0]), "one row for each feature"),
        (([[1], [2]], [0]), "2 rows, but phases has 1"),
        (([[1], [2]], [0, 0], [1, 1, 1]), "2 rows, but amplitudes has 3"),
        (([[np.nan]], [0]), "not a finite number"),
    ],
)
def test_fourier_invalid_arrays_name_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Fourier(*arguments)


def test_fourier_trace_verifies_with_objects_outside_unit_cube(tmp_path):
    objects = [[-3, 40], [2.5, 0], [7, -1], [0, 0]]
    result = k29.forecast([1, 0, 0, 1], objects, kernel=create_kernel(), trace=tmp_path / "t")
    assert result.verdict == k29.verify(tmp_path / "t").verdict == "holds"


def test_fourier_spec_omits_only_the_default_amplitude():
    assert Fourier([[2]], [0]).spec(["p"]) == "features(cos(2*p + 0))"
    assert Fourier([[2]], [0], 0).spec(["p"]) == "features(0*cos(2*p + 0))"
