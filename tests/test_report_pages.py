"""The reports, in Chromium and Firefox."""

from types import SimpleNamespace

import pytest
from browsers import PHONE, SCREENS, check_page, tab, tab_to
from conftest import MARKUP, Shop
from playwright.sync_api import expect
from proxy import Proxy

REPORTS = ["compare", "insights"]
MISSING = [
    *"accordion banjo cello didgeridoo euphonium flute glockenspiel harpsichord marimba oboe".split(),
    "left-handed electric twelve-string guitar with a hard case",
    f"piano{MARKUP}",
]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("reports"))
    shop.add_markup("log.csv", "sofa")
    shop.add_markup("catalog.csv", "home", "rain")
    shop.run("compare log.csv --catalog catalog.csv -o compare.html")

    # On its last day, people look for more missing things than a list shows before it is unfolded.
    header, *rows = (shop.folder / "log.csv").read_text(encoding="utf-8").splitlines()
    day = max(rows)[:10]
    rows = [f"{row},{10 if row.endswith('search') else ''}" for row in rows]
    rows += [f"{day} 12:00:00,v{at}-{n},{query},,,,search,0" for at, query in enumerate(MISSING) for n in range(20)]
    shop.write("counted.csv", [f"{header},num_results", *rows])
    shop.run("insights counted.csv --catalog catalog.csv -o insights.html")
    return shop.folder


@pytest.fixture
def proxy(folder):
    def request(path, *_, **__):
        text = (folder / path.lstrip("/")).read_text(encoding="utf-8")
        return SimpleNamespace(status=200, headers={"content-type": "text/html"}, text=text)

    with Proxy(SimpleNamespace(request=request)) as proxy:
        yield proxy


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("report", REPORTS)
def test_a_report_is_legible_and_explains_its_pictures(browser, proxy, report, screen):
    url = f"{proxy.url}/{report}.html"
    with tab(browser, url, SCREENS[screen], within=url) as page:
        expect(page.locator("body")).to_contain_text(MARKUP)
        expect(page.locator("figure svg").first).to_be_visible()
        for summary in page.locator("summary").all():
            summary.click()
        check_page(page)


def test_wins_and_losses_keep_their_labels_on_a_phone(browser, folder):
    url = (folder / "compare.html").as_uri()
    with tab(browser, url, PHONE, within=url) as page:
        cells = page.locator(".examples tbody tr").first.locator("td")
        expect(cells).to_have_count(3)
        labels = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
        assert "none" not in labels
        assert page.locator(".map text:visible").count() > 5


def scroll_by_keyboard(page, table):
    tab_to(page, table)
    page.keyboard.press("ArrowRight")
    expect(table).not_to_have_js_property("scrollLeft", 0)


def test_the_keyboard_scrolls_scores_that_are_wider_than_the_screen(browser, proxy):
    url = f"{proxy.url}/compare.html"
    with tab(browser, url, {"width": 200, "height": 700}, within=url) as page:
        scroll_by_keyboard(page, page.get_by_role("group", name="Next query"))


def test_the_keyboard_reaches_the_sections_and_folded_tables_of_insights(browser, proxy):
    url = f"{proxy.url}/insights.html"
    with tab(browser, url, PHONE, within=url) as page:
        tab_to(page, page.get_by_role("link", name="Over time"))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Over time")).to_be_in_viewport()
        page.keyboard.press("Tab")
        expect(page.get_by_text("These figures as a table")).to_be_focused()
        page.keyboard.press("Enter")
        scroll_by_keyboard(page, page.get_by_role("region", name="The figures over time"))

        rest = page.locator("details:has(.queries)").first
        expect(rest.locator("table")).to_be_hidden()
        tab_to(page, rest.locator("summary"))
        page.keyboard.press("Enter")
        expect(rest.locator("table")).to_be_visible()
