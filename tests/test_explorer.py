"""The explorer, in headless Chromium."""

import shutil
from contextlib import contextmanager
from html import escape

import pytest
from conftest import Shop
from playwright.sync_api import expect, sync_playwright
from serving import TOKEN, Server, keys

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "the explorer's tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    for name, word in (
        ("log.csv", "sofa"),
        ("log.csv", "rug"),
        ("catalog.csv", "sofa"),
        ("catalog.csv", "home"),
        ("catalog.csv", "Fellwick"),
    ):
        path = shop.folder / name
        # A catalogue's cells are HTML, so text that looks like markup is escaped there.
        text = word + (escape(MARKUP) if name == "catalog.csv" else MARKUP)
        path.write_text(path.read_text(encoding="utf-8").replace(word, text), encoding="utf-8")
    shop.run("train log.csv --catalog catalog.csv -o shop.s2v")
    with Server(shop.folder / "shop.s2v") as server:
        yield server


@contextmanager
def visit(browser, server, address="", **options):
    """A page that must raise no error, open no dialog and load nothing from elsewhere."""
    page, faults = browser.new_page(**options), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: "status of 401" in line.text or faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(f"{server.url}/") or faults.append(request.url))
    page.goto(f"{server.url}/{address}")
    yield page
    settle(page)
    expect(page.locator("#problem")).to_be_hidden()
    page.close()
    assert faults == []


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def docs(page):
    return page.locator("#doc .name small")


def test_a_session_is_built_by_keyboard_and_shared_by_its_url(browser, server):
    with visit(browser, server) as page:
        expect(page.locator("#start a").first).to_be_visible()
        page.keyboard.type("pest c")
        expect(page.get_by_role("option").first).to_have_text("pest control")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Shift+Enter")
        expect(page.locator("#session bdi")).to_have_text(["pest control"])
        page.keyboard.type("mouse")
        page.keyboard.press("Enter")
        steered, plain = (keys(server.ask("/v1/search", q="mouse", **more)) for more in ({"after": "pest control"}, {}))
        assert steered != plain
        expect(docs(page)).to_have_text(steered)
        for panel in ("query", "term", "site", "collection"):
            expect(page.locator(f"#{panel} ol li").first).to_be_visible()
        expect(page.locator("#doc .shift.up").first).to_be_visible()

        page.reload()
        expect(docs(page)).to_have_text(steered)
        settle(page)
        page.locator("#doc summary").first.press("Enter")
        expect(page.locator("#doc details[open] dt.session")).to_be_visible()
        page.get_by_label("Remove pest control").press("Enter")
        expect(docs(page)).to_have_text(plain)
        page.locator("#doc .hit button").nth(1).press("Enter")
        expect(docs(page)).to_have_text(keys(server.ask("/v1/search", q="mouse", clicked=plain[1])))
        expect(page.locator("#doc .hit button").nth(1)).to_be_focused()
        page.go_back()
        expect(docs(page)).to_have_text(plain)
        page.keyboard.press("/")
        page.keyboard.type("zzqx")
        expect(page.locator("#doc")).to_contain_text("no evidence")


def test_the_map_pans_zooms_and_leads_to_a_query(browser, server):
    with visit(browser, server, "?view=map&q=tent") as page:
        settle(page)
        point, circles = page.locator("circle.nearest"), page.locator("circle")
        expect(point).to_have_attribute("data-query", "tent")
        start, count = point.bounding_box(), circles.count()
        page.mouse.move(640, 400)
        page.mouse.down()
        page.mouse.move(640 + (step := 30 if start["x"] < 640 else -30), 400)
        page.mouse.up()
        moved = point.bounding_box()
        assert moved["x"] == pytest.approx(start["x"] + step, abs=1) and page.url.endswith("q=tent")
        page.mouse.move(moved["x"] + moved["width"] / 2, moved["y"] + moved["height"] / 2)
        page.mouse.wheel(0, -500)
        expect(circles).not_to_have_count(count)
        assert point.bounding_box() == pytest.approx(moved, abs=4)
        page.locator("#map svg").press("0")
        assert point.bounding_box() == pytest.approx(start)
        label = page.locator("text.far").last
        query = label.get_attribute("data-query")
        label.click()
        expect(page.locator("#q")).to_have_value(query)


def test_text_from_the_log_and_the_url_stays_text_on_a_narrow_screen(browser, server):
    address = f"?q=sofa{MARKUP}&after={MARKUP}"
    with visit(browser, server, address, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        for view, places in (
            ("Answers", ["#doc", "#query", "#site", "#collection", "#session"]),
            ("Map", ["#map svg", "#map .legend"]),
            ("Dimensions", ["#dimensions .cards", "#dimensions .heading"]),
        ):
            page.get_by_role("link", name=view, exact=True).click()
            settle(page)
            for place in places:
                expect(page.locator(place)).to_be_visible()
                expect(page.locator(place)).to_contain_text(MARKUP)
            expect(page.locator("body script, main img, #session img")).to_have_count(0)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_label("Filter dimensions").fill("255")
        expect(page.locator(".cards h3")).to_have_text(["Dimension 255"])
    assert "default-src 'none'" in server.request("/").headers["content-security-policy"]


def test_a_papers_model_behind_a_token_shows_what_it_has(browser, tmp_path):
    Shop(tmp_path).run("train log.csv -o m.s2v --model s2v")
    with Server(tmp_path / "m.s2v", SESSION2VEC_TOKEN=TOKEN) as server, visit(browser, server, "?q=tent") as page:
        for token, note in (("wrong", "this tab only"), (TOKEN, "refused")):
            expect(page.locator("dialog[open]")).to_contain_text(note)
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
        expect(page.locator("#doc .hit")).to_have_count(10)
        settle(page)
        expect(page.locator(".panel:visible h2")).to_contain_text(["Documents", "Related queries", "Map"])
        expect(page.locator(".panel:visible")).to_have_count(3)
        page.get_by_role("link", name="Dimensions").click()
        expect(page.locator(".cards > li")).to_have_count(24)
        assert TOKEN not in page.url
