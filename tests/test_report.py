"""The report of `compare`, as an HTML parser sees it."""

from html.parser import HTMLParser

from conftest import MARKUP


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data)


def test_text_from_the_log_stays_text_and_nothing_is_loaded(shop):
    shop.add_markup("log.csv", "sofa")
    shop.add_markup("catalog.csv", "home", "rain")
    shop.run("compare log.csv --catalog catalog.csv -o report.html")

    page = Page((shop.folder / "report.html").read_text(encoding="utf-8"))
    assert {f"sofa{MARKUP}", f"home{MARKUP}"} <= set(page.texts)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href", "onerror"}
