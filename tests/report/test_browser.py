"""The page in headless Chromium, loaded from a file."""

import os
import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

import k29
from tests.support.reports import LABELS, MARKUP_NAME, OBJECTS


@pytest.fixture(scope="module")
def loaded_page(tmp_path_factory):
    """An audit that fails in rounds 4 and 9, and the browser's requests and errors."""
    if (chromium := shutil.which("chromium")) is None:
        stop = pytest.fail if os.environ.get("K29_REQUIRE_CHROMIUM") == "1" else pytest.skip
        stop("the page was not tested in a browser: chromium is not on PATH")
    sceptic, forecasts = k29.KernelSceptic(), []
    for n, (x, y) in enumerate(zip(OBJECTS[:12], LABELS, strict=False), 1):
        safe = k29.safe_move(sceptic.stakes((x,)))
        forecasts.append({4: safe * 7 / 8, 9: safe / 4}.get(n, safe))
        sceptic.observe(forecasts[-1], y)
    outcome = k29.audit(LABELS[:12], OBJECTS[:12], forecasts)
    named = replace(
        outcome, settings={**outcome.settings, "label": MARKUP_NAME, "objects": [MARKUP_NAME]}
    )
    k29.write_report(named, path := tmp_path_factory.mktemp("page") / "page.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page, events = browser.new_page(offline=True), []
        for event in "request", "console", "pageerror":
            page.on(event, lambda what: events.append(what))
        page.goto(path.as_uri())
        yield page, events
        browser.close()


@pytest.fixture
def page(loaded_page):
    loaded_page[0].get_by_role("button", name="first violated").first.click()
    return loaded_page[0]


def get_centre(page, selector):
    return page.locator(selector).evaluate(
        "e => (b => [b.x + b.width / 2, b.y + b.height / 2])(e.getBoundingClientRect())"
    )


def test_page_load_shows_first_violation_without_requests(loaded_page):
    page, events = loaded_page
    events.clear()
    page.reload()
    assert [event.url for event in events] == [page.url]
    assert page.inner_text("#verdict") == "violated"
    assert page.inner_text("#round") == "Round 4"
    assert "2 illegal moves" in page.inner_text("#verdicts")
    assert "Diagnosis" in page.inner_text("#verdicts")


def test_stepper_buttons_and_keys_change_round(page):
    def get_round_after(action, *arguments):
        action(*arguments)
        return int(page.inner_text("#round").removeprefix("Round "))

    assert get_round_after(page.click, "#next") == 5
    assert get_round_after(page.click, "#previous") == 4
    assert get_round_after(page.keyboard.press, "ArrowLeft") == 3
    assert get_round_after(page.press, "#step", "ArrowRight") == 4
    assert get_round_after(page.press, "#step", "End") == 12
    assert get_round_after(page.click, "#next") == 12
    assert get_round_after(page.click, "text=proposition-2 at its worst") == 9


def test_stepper_markers_match_axis_ticks(page):
    def read_markers():
        facts = dict(
            page.locator("#facts tr").evaluate_all(
                "rows => rows.map(r => [r.cells[0].firstChild.data, r.cells[1].innerText])"
            )
        )
        zero, one = (get_centre(page, f"#stakes text:text-is('{t}') >> nth=0")[0] for t in "01")
        safe, played = get_centre(page, "#s-safe use"), get_centre(page, "#s-played use")
        for name, mark in ("safe moves", safe), ("forecast p", played):
            assert (mark[0] - zero) / (one - zero) == pytest.approx(float(facts[name]), abs=0.005)
        level, top = (get_centre(page, f"#s-tick-{k}")[1] for k in (2, 4))
        stake = (safe[1] - played[1]) / (level - top) * float(page.text_content("#s-tick-4"))
        return stake, facts, page.get_attribute("#s-curve path", "d")

    stake, facts, curve = read_markers()
    assert stake == pytest.approx(float(facts["stake"].replace("−", "-")), abs=0.01)
    assert stake > 0.03
    assert facts["proposition-2"].endswith("violated")
    page.click("#next")
    stake, facts, next_curve = read_markers()
    assert stake == pytest.approx(0, abs=0.001)
    assert facts["proposition-2"].endswith("holds")
    assert next_curve != curve


def test_page_markup_in_names_is_text(page):
    assert page.locator("#x").count() == 0
    assert page.inner_text("header p") == f"Label: {MARKUP_NAME} · Objects: {MARKUP_NAME}"
    for selector in "#facts", "#forecasts", "#resolution-1", "#witness-1":
        assert MARKUP_NAME[:27] in page.text_content(selector)


@pytest.mark.parametrize("width", [360, 1280])
def test_page_any_width_fits_with_readable_figure_text(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("pre").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert all(svg.bounding_box()["width"] > 300 for svg in page.locator("svg").all())
    font_sizes = page.locator("svg text").evaluate_all(
        "texts => texts.map(t => parseFloat(getComputedStyle(t).fontSize)"
        " * Math.hypot(t.getScreenCTM().a, t.getScreenCTM().b))"
    )
    assert min(font_sizes) >= 10.5


def test_stepper_typed_round_is_shown_or_rejected(page):
    def type_round(text):
        page.fill("#round-input", text)
        page.press("#round-input", "Enter")
        return page.inner_text("#round"), page.inner_text("#notice")

    assert type_round("7") == ("Round 7", "")
    assert type_round("13") == ("Round 7", "The round must be an integer from 1 to 12.")


def test_page_dark_scheme_recolours_page_and_figures(page):
    def get_brightness(selector, name):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    page.emulate_media(color_scheme="dark")
    assert get_brightness("body", "backgroundColor") < 50 < 150 < get_brightness("svg text", "fill")
    page.select_option("#theme", "light")
    assert (
        get_brightness("svg text", "fill") < 120 < 200 < get_brightness("body", "backgroundColor")
    )


@pytest.mark.parametrize(("round_count", "expected_round"), [(30, 29), (2001, 2001)])
def test_stepper_typed_round_outside_steps_is_explained(
    loaded_page, tmp_path, round_count, expected_round
):
    outcome = k29.forecast([1] * round_count, kernel="constant")
    k29.write_report(outcome, path := tmp_path / "page.html", steps=2)
    page = loaded_page[0].context.browser.new_page(offline=True)
    page.goto(path.as_uri())
    page.fill("#round-input", str(round_count - 1))
    page.press("#round-input", "Enter")
    assert page.inner_text("#round") == f"Round {expected_round:,}"
    assert f"--round {round_count - 1}" in page.inner_text("#notice")
    assert page.is_visible("#stakes") == (expected_round == round_count)
