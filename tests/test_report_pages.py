"""The reports, in Chromium and Firefox."""

from types import SimpleNamespace

import pytest
from browsers import PHONE, SCREENS, check_page, tab, tab_to
from conftest import MARKUP, Shop
from playwright.sync_api import expect
from proxy import Proxy

REPORTS = ["compare"]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("reports"))
    shop.add_markup("log.csv", "sofa")
    shop.add_markup("catalog.csv", "home", "rain")
    for report in REPORTS:
        shop.run(f"{report} log.csv --catalog catalog.csv -o {report}.html")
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
        check_page(page)


def test_wins_and_losses_keep_their_labels_on_a_phone(browser, folder):
    url = (folder / "compare.html").as_uri()
    with tab(browser, url, PHONE, within=url) as page:
        cells = page.locator(".examples tbody tr").first.locator("td")
        expect(cells).to_have_count(3)
        labels = cells.evaluate_all("cells => cells.map(cell => getComputedStyle(cell, '::before').content)")
        assert "none" not in labels
        assert page.locator(".map text:visible").count() > 5


def test_the_keyboard_scrolls_a_table_that_is_wider_than_the_screen(browser, proxy):
    url = f"{proxy.url}/compare.html"
    with tab(browser, url, {"width": 200, "height": 700}, within=url) as page:
        table = page.get_by_role("group", name="Next query")
        tab_to(page, table)
        page.keyboard.press("ArrowRight")
        expect(table).not_to_have_js_property("scrollLeft", 0)
