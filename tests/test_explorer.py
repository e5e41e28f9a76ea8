"""The explorer, in Chromium and Firefox, behind a proxy's path prefix."""

import re
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from browsers import DESKTOP, PHONE, SCREENS, check_page, tab, tab_to
from conftest import MARKUP, Shop
from playwright.sync_api import expect
from proxy import Proxy
from serving import TOKEN, Server, keys, wait_for

BRACKET = "Holdfast Professional Series heavy-duty galvanised steel angle bracket with fixings"
SUPPLIER = "Backroom Trading"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The example shop, with markup in its text, long titles, and a field of each type."""
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.add_markup("log.csv", "sofa", "rug")
    shop.add_markup("catalog.csv", "sofa", "home", "Fellwick")
    header, *rows = (shop.folder / "catalog.csv").read_text(encoding="utf-8").splitlines()
    rows += [f"H{size},{BRACKET} {size} mm,Holdfast,camping" for size in (40, 60, 80)]
    rows = [
        f"{row},{10 + at},{'yes' if at % 2 else 'no'},2025-{1 + at % 12:02}-15,{SUPPLIER},7777.{at}"
        for at, row in enumerate(rows)
    ]
    shop.write("catalog.csv", [f"{header},Price,In stock,Released,Supplier,Cost", *rows])
    shop.run("train log.csv --catalog catalog.csv -o shop.s2v")
    with Server(shop.folder / "shop.s2v") as server:
        # It is laid out once, which on busy cores may take longer than a request is given.
        wait_for(lambda: server.request("/v1/map").status == 200)
        yield server


@pytest.fixture
def proxy(server):
    with Proxy(server) as proxy:
        yield proxy


@contextmanager
def visit(browser, site, screen=DESKTOP, **state):
    """The explorer in this state, which must end with no problem on it."""
    with tab(browser, f"{site.url}/?{urlencode(state, doseq=True)}", screen, within=f"{site.url}/") as page:
        yield page
        settle(page)
        expect(page.locator("#problem")).to_be_hidden()


def settle(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")


def docs(page):
    return page.locator("#doc .name small")


def expect_answers(page, server, q, **more):
    expect(page.locator("#q")).to_have_value(q)
    settle(page)
    expect(docs(page)).to_have_text(keys(server.ask("/v1/search", q=q, **more)))


def retype(page, text):
    page.locator("#q").select_text()
    page.keyboard.type(text)


def press_on(page, control, key="Enter"):
    settle(page)
    tab_to(page, control)
    page.keyboard.press(key)


def test_a_session_is_built_by_keyboard(browser, server, proxy):
    with visit(browser, proxy) as page:
        expect(page.locator("#start a").first).to_be_visible()
        page.keyboard.type("pest c")
        settle(page)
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
        expect(page.locator("#doc .hit .shift.up").first).to_be_visible()

        page.reload()
        expect(docs(page)).to_have_text(steered)
        press_on(page, page.locator("#doc summary").first)
        expect(page.locator("#doc details[open] dt.session")).to_be_visible()
        page.get_by_label("Remove pest control").press("Enter")
        expect_answers(page, server, "mouse")
        press_on(page, page.locator("#doc .hit button").nth(1))
        expect_answers(page, server, "mouse", clicked=plain[1])
        expect(page.locator("#doc .hit button").nth(1)).to_be_focused()
        page.go_back()
        expect(docs(page)).to_have_text(plain)
        page.keyboard.press("/")
        page.keyboard.type("zzqx")
        expect(page.locator("#doc")).to_contain_text("no evidence")


def test_a_slip_is_corrected_and_related_searches_are_offered(browser, server, proxy):
    with visit(browser, proxy, PHONE, q="hiking bots") as page:
        expect(page.locator("#correction")).to_have_text("Did you mean hiking boots?")
        press_on(page, page.locator("#correction a"))
        expect_answers(page, server, "hiking boots")
        expect(page.locator("#correction")).to_be_hidden()
        related = keys(server.ask("/v1/related", q="hiking boots", k=8))
        expect(page.locator("#related a")).to_have_text(related)
        page.locator("#related a").first.click()
        expect_answers(page, server, related[0])


def test_filters_of_each_type_are_added_and_removed(browser, server, proxy):
    def start(field):
        settle(page)
        page.get_by_role("button", name="Add a filter").press("Enter")
        page.get_by_label("Field", exact=True).select_option(field)
        settle(page)

    def expect_filters(*filters):
        expect(page.locator("#filters bdi")).to_have_text(list(filters))
        expect_answers(page, server, "jacket", filter=filters)

    with visit(browser, proxy, PHONE, q="jacket") as page:
        expect_filters()
        expect(page.locator("#doc")).not_to_contain_text("Price")
        for keyword in ("clothing", "shoes"):
            start("collection")
            press_on(page, page.locator("#filter-common button", has_text=keyword))
        expect_filters("collection=clothing|shoes")
        for most in ("40", "13"):
            start("Price")
            press_on(page, page.get_by_label("Value", exact=True), most[0])
            page.keyboard.type(f"{most[1]}\n")
        expect_filters("collection=clothing|shoes", "Price<=13")
        expect(page.locator("#doc .hit", has_text="A2")).to_contain_text("Price: 11")
        start("In stock")
        press_on(page, page.get_by_role("button", name="Apply"))
        expect_filters("collection=clothing|shoes", "Price<=13", "In stock=true")
        expect(docs(page)).to_have_count(2)
        start("Released")
        page.get_by_label("Value", exact=True).fill("2025-06-01")
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#doc")).to_contain_text("No document passes the filters")
        page.get_by_label("Remove the filter Price<=13").press("Enter")
        expect_filters("collection=clothing|shoes", "In stock=true", "Released>=2025-06-01")


def test_a_refused_filter_says_why_and_can_be_removed(browser, server, proxy):
    with visit(browser, proxy, q="jacket", filter="supplier=x") as page:
        expect(page.locator("#problem")).to_contain_text('no field "supplier"')
        expect(page.locator("#doc")).to_be_hidden()
        expect(page.locator("#query")).to_be_visible()
        page.get_by_label("Remove the filter").click()
        expect_answers(page, server, "jacket")


def test_a_document_shows_its_title_and_fields_but_no_private_column(browser, proxy):
    with visit(browser, proxy, PHONE, q="angle bracket") as page:
        page.get_by_role("link", name=f"{BRACKET} 40 mm").click()
        expect(page.locator("#document h2")).to_have_text(f"{BRACKET} 40 mm")
        expect(page).to_have_title(f"{BRACKET} 40 mm · session2vec")
        settle(page)
        fields = dict(zip(*(page.locator(f"#document {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True))
        assert fields == {
            "id": "H40",
            "site": "Holdfast",
            "collection": "camping",
            "Price": "70",
            "In stock": "no",
            "Released": "2025-01-15",
        }
        assert not re.search(f"Supplier|Cost|{SUPPLIER}|7777\\.", page.content())
        page.goto(f"{proxy.url}/?q=Z99&kind=doc")
        expect(page.get_by_text("does not hold this document")).to_be_visible()


def test_the_map_pans_zooms_and_leads_to_a_query(browser, proxy):
    with visit(browser, proxy, view="map", q="tent") as page:
        settle(page)
        point, circles = page.locator("circle.nearest"), page.locator("circle")
        expect(point).to_have_attribute("data-query", "tent")
        start, count = point.bounding_box(), circles.count()
        page.mouse.move(640, 400)
        page.mouse.down()
        page.mouse.move(640 + (step := 30 if start["x"] < 640 else -30), 400)
        page.mouse.up()
        moved = point.bounding_box()
        assert moved["x"] == pytest.approx(start["x"] + step, abs=1)
        expect(page.locator("#q")).to_have_value("tent")
        page.mouse.move(moved["x"] + moved["width"] / 2, moved["y"] + moved["height"] / 2)
        page.mouse.wheel(0, -500)
        expect(circles).not_to_have_count(count)
        assert point.bounding_box() == pytest.approx(moved, abs=4)
        page.keyboard.press("0")
        assert point.bounding_box() == pytest.approx(start)
        label = page.locator("text.far").last
        query = label.get_attribute("data-query")
        label.click()
        expect(page.locator("#q")).to_have_value(query)


@pytest.mark.parametrize("screen", SCREENS)
def test_a_query_on_the_map_is_chosen_and_opened_by_keyboard(browser, server, proxy, screen):
    with visit(browser, proxy, SCREENS[screen], view="map", q="tent") as page:
        chosen, name = page.locator("circle.chosen"), page.locator("#choice a")
        press_on(page, page.locator("#map svg"), "n")
        expect(name).to_have_text("tent")
        start = float(chosen.get_attribute("cx"))
        is_right = start > page.locator("#map svg").bounding_box()["width"] / 2
        page.keyboard.press("Shift+ArrowLeft" if is_right else "Shift+ArrowRight")
        expect(name).not_to_have_text("tent")
        assert (float(chosen.get_attribute("cx")) < start) == is_right

        # The last point is the rarest query, and the zoomed map must move to it.
        for key in ("Escape", *"+++++", "p"):
            page.keyboard.press(key)
        expect(chosen).to_be_visible()
        query = name.text_content()
        page.keyboard.press("Enter")
        expect(page.locator("#q")).to_have_value(query)
        settle(page)
        expect(page.locator("#map svg")).to_be_focused()
        press_on(page, name)
        expect_answers(page, server, query)


def test_a_url_gives_the_same_view_in_a_new_tab(browser, proxy):
    def expect_the_same(last_change):
        expect(page).to_have_url(re.compile(last_change))
        with tab(browser, page.url, DESKTOP, within=proxy.url) as other:
            settle(other)
            assert text_of(other) == text_of(page)
            wait_for(lambda: dots_of(other) == pytest.approx(dots_of(page), abs=1), seconds=30)

    def text_of(page):
        inputs = page.locator("input:visible").evaluate_all("inputs => inputs.map(input => input.value)")
        return page.title(), page.locator("body").inner_text(), inputs

    def dots_of(page):
        each = "dot => [dot.classList.value, dot.cx.baseVal.value, dot.cy.baseVal.value]"
        return page.locator("circle:visible").evaluate_all(f"dots => dots.flatMap({each})")

    with visit(browser, proxy, q="tent", filter="price<60") as page:
        page.locator("#doc .hit button").nth(2).click()
        settle(page)
        page.locator("#doc .name").first.click()
        settle(page)
        expect(page.locator("circle.nearest")).to_be_visible()
        page.locator("#doc summary").nth(1).click()
        page.get_by_label("Zoom in").click()
        for key in ("ArrowLeft", "n"):
            page.locator("#map svg").press(key)
        page.locator("#model").click()
        expect_the_same("point=")

        page.get_by_role("link", name="Dimensions").click()
        settle(page)
        page.get_by_role("button", name="Show more").click()
        page.get_by_label("Filter dimensions").fill("boot")
        expect_the_same("find=boot")


def test_a_link_leads_to_the_top_and_back_returns_to_its_place(browser, server, proxy):
    with visit(browser, proxy, PHONE, q="tent") as page:
        settle(page)
        term = page.locator("#term a").last
        term.scroll_into_view_if_needed()
        term.focus()
        low = page.evaluate("scrollY")
        assert low > PHONE["height"] / 2
        page.keyboard.press("Enter")
        expect(page.locator("#kind")).to_have_text("term")
        settle(page)
        page.keyboard.press("Tab")
        expect(page.locator("#doc a").first).to_be_focused()
        assert page.evaluate("scrollY") == 0
        page.go_back()
        expect_answers(page, server, "tent")
        assert page.evaluate("scrollY") == pytest.approx(low, abs=1)


def test_back_gives_the_view_before_whatever_was_typed(browser, server, proxy):
    def back_to(query):
        page.evaluate("history.back()")
        expect_answers(page, server, query)

    with visit(browser, proxy, q="tent") as page:
        settle(page)
        retype(page, "kettle")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Answers").click()
        retype(page, "torch")
        # The keyboard stays in the box, and later typing must not write over the step that Back came to.
        back_to("kettle")
        retype(page, "mouse")
        back_to("kettle")

        # A link is followed before the typing has been asked about.
        link = page.locator("#related a").first
        related = link.text_content()
        link.evaluate(
            """link => {
                const box = document.querySelector("#q");
                box.value = "slippers";
                box.dispatchEvent(new Event("input"));
                link.click();
            }"""
        )
        expect_answers(page, server, related)
        for query in ("slippers", "kettle", "tent"):
            back_to(query)
        page.evaluate("history.forward()")
        expect_answers(page, server, "kettle")


def test_old_results_never_stand_under_a_query_that_failed(browser, server, proxy):
    with visit(browser, proxy, q="tent") as page:
        for fault, failing, message in (
            (502, "/v1/", "status 502"),
            (200, "/v1/", "status 200"),
            (401, "/v1/", "status 401"),
            ("cut", "/v1/", "does not answer"),
            (504, "/v1/similar", "status 504"),
        ):
            expect_answers(page, server, "tent")
            proxy.fault, proxy.failing = fault, failing
            retype(page, "kettle\n")
            expect(page.locator("#problem")).to_contain_text(message)
            expect(page.locator("#q")).to_have_value("kettle")
            settle(page)
            assert not re.search("tent", " ".join(page.locator("main :is(.hit, .chips):visible").all_inner_texts()))
            proxy.fault = None
            page.evaluate("history.back()")
        expect_answers(page, server, "tent")


def test_a_server_that_hangs_gets_a_message_and_another_try(browser, server, proxy):
    with visit(browser, proxy, PHONE, q="tent") as page:
        page.clock.install()
        page.reload()
        expect_answers(page, server, "tent")
        proxy.fault = "hang"
        page.locator("#q").fill("kettle")
        expect(page.locator("#waiting")).to_have_text("Waiting for the server…")
        expect(page.locator("main :is(.hit, .chips, svg):visible")).to_have_count(0)
        wait_for(proxy.is_hanging.is_set)
        page.clock.fast_forward(15_000)
        expect(page.locator("#problem")).to_contain_text("did not answer in 15 seconds")
        expect(page.locator("main section:visible")).to_have_count(0)
        check_page(page)
        proxy.fault = None
        press_on(page, page.get_by_role("button", name="Try again"))
        expect_answers(page, server, "kettle")


def test_the_parts_of_a_score_have_true_captions_for_a_query_that_nobody_typed(browser, server, proxy):
    query = "big waterproof hiking jacket"
    assert query not in keys(server.ask("/v1/complete", q=query))
    with visit(browser, proxy, q=query) as page:
        for panel, verb in (("doc", "chosen"), ("query", "typed")):
            details = page.locator(f"#{panel} details:has(dt.clicks)").first
            details.locator("summary").click()
            caption = details.locator("dt.clicks + dd + dd")
            expect(caption).to_have_text(f"how often it was {verb} after queries like this one")


@pytest.mark.parametrize("screen", SCREENS)
def test_every_view_is_legible_and_text_stays_text(browser, proxy, screen):
    state = {"q": f"sofa{MARKUP}", "after": MARKUP, "clicked": "H40", "filter": f"site!={MARKUP}"}
    with visit(browser, proxy, SCREENS[screen], **state) as page:
        assert page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches") == (
            browser.browser_type.name == "firefox"
        )
        page.locator("#doc summary").first.click()
        page.get_by_role("button", name="Add a filter").click()
        for view, places in (
            ("Answers", ["#doc", "#query", "#site", "#collection", "#session", "#filters", "#filter-common"]),
            ("Map", ["#map svg", "#map .legend"]),
            ("Dimensions", ["#dimensions .cards", "#dimensions .heading"]),
        ):
            page.get_by_role("link", name=view, exact=True).click()
            settle(page)
            for place in places:
                expect(page.locator(place)).to_be_visible()
                expect(page.locator(place)).to_contain_text(MARKUP)
            expect(page.locator("body script, main img, [role=search] img")).to_have_count(0)
            check_page(page)
        page.get_by_label("Filter dimensions").fill("255")
        expect(page.locator(".cards h3")).to_have_text(["Dimension 255"])

        page.goto(f"{proxy.url}/?q=H60&kind=doc")
        expect(page.locator("#doc .name").first).to_contain_text(BRACKET)
        settle(page)
        check_page(page)
        retype(page, "ra")
        settle(page)
        page.keyboard.press("ArrowDown")
        expect(page.get_by_role("option", selected=True)).to_be_visible()
        check_page(page)


def test_a_papers_model_behind_a_token_and_no_proxy_shows_what_it_has(browser, tmp_path):
    Shop(tmp_path).run("train log.csv -o m.s2v --model s2v")
    with Server(tmp_path / "m.s2v", SESSION2VEC_TOKEN=TOKEN) as server, visit(browser, server, q="tent") as page:
        for token, note in (("wrong", "this tab only"), (TOKEN, "refused")):
            expect(page.locator("dialog[open]")).to_contain_text(note)
            check_page(page)
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
        expect(page.locator("#doc .hit")).to_have_count(10)
        settle(page)
        expect(page.locator(".panel:visible h2")).to_have_text(
            ["Documents", "Related searches", "Similar queries", "Map"]
        )
        expect(page.locator("#filtering")).to_be_hidden()
        page.get_by_role("link", name="Dimensions").click()
        expect(page.locator(".cards > li")).to_have_count(24)
        assert TOKEN not in page.url
        assert "default-src 'none'" in server.request("/").headers["content-security-policy"]
