import math
from fractions import Fraction as F

import pytest

from k29.arithmetic.enclosure import Enclosure
from k29.arithmetic.reported import as_reported


def test_reported_enclosure_converts_by_its_midpoint():
    value = as_reported(Enclosure.between(1, 2, 8))
    assert (float(value), round(value / 4, 1), f"{value:.2f}") == (1.5, 0.4, "1.50")
    assert f"{value}" == repr(Enclosure.between(1, 2, 8))


def test_as_reported_changes_only_enclosures():
    third, plain = F(1, 3), Enclosure.between(1, 2)
    assert as_reported(third) is third
    assert math.isclose(as_reported(plain) * 2, 3)
    with pytest.raises(TypeError):
        float(plain)
