"""A trace whose bounds are too narrow for double words is verified without blocks."""

from fractions import Fraction as F

import pytest

from k29.games.kernel_game import create_kernel_game
from k29.verification.kernel_config import DecideConfig, ForecastConfig
from k29.verification.narrow_bounds import fit_precision_to_totals

LONG_GAME = 10**9
NARROW, WIDE = ["3", str(3 + F(1, 10**25))], ["3", str(3 + F(1, 10**22))]


def uses_blocks(totals, kernel="sobolev", **options):
    game = create_kernel_game(kernel, 1, **options)
    config = (ForecastConfig if game.loss is None else DecideConfig)(game=game)
    fitted = fit_precision_to_totals(config, totals, LONG_GAME)
    return fitted.create_state().is_faster_in_blocks(LONG_GAME)


@pytest.mark.parametrize("options", [{}, {"bits": 32}, {"loss": "square"}])
@pytest.mark.parametrize("kernel", ["sobolev", "gaussian:0.5"])
def test_fit_precision_irrational_kernel_follows_the_width_of_q(kernel, options):
    assert uses_blocks({"norm_squared": WIDE, "slack": NARROW}, kernel, **options)
    assert not uses_blocks({"norm_squared": NARROW, "slack": WIDE}, kernel, **options)


@pytest.mark.parametrize("slack", [NARROW, "1/3", "0"])
def test_fit_precision_rational_kernel_follows_the_width_of_the_slack(slack):
    assert uses_blocks({"norm_squared": NARROW, "slack": WIDE}, "polynomial:2")
    assert not uses_blocks({"norm_squared": WIDE, "slack": slack}, "polynomial:2")


@pytest.mark.parametrize("totals", [{}, {"norm_squared": "many"}])
def test_fit_precision_missing_or_malformed_total_keeps_blocks(totals):
    assert uses_blocks(totals)


def test_fit_precision_short_game_keeps_its_config():
    config = ForecastConfig(game=create_kernel_game("sobolev", 1))
    assert fit_precision_to_totals(config, {"norm_squared": NARROW}, 10) is config


def test_fit_precision_is_the_same_for_any_bits_that_blocks_support():
    configs = (ForecastConfig(game=create_kernel_game("sobolev", 1, bits=b)) for b in (32, 64))
    fitted = (fit_precision_to_totals(c, {"norm_squared": NARROW}, LONG_GAME) for c in configs)
    assert len({config.game.precision for config in fitted}) == 1
