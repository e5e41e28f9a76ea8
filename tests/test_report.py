"""The report of `compare`, as an HTML parser sees it."""

from html import escape
from html.parser import HTMLParser

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"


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
    for name, word in (("log.csv", "sofa"), ("catalog.csv", "home"), ("catalog.csv", "rain")):
        path = shop.folder / name
        # A catalogue's cells are HTML, so text that looks like markup is escaped there.
        text = word + (escape(MARKUP) if name == "catalog.csv" else MARKUP)
        path.write_text(path.read_text(encoding="utf-8").replace(word, text), encoding="utf-8")
    shop.run("compare log.csv --catalog catalog.csv -o report.html")

    page = Page((shop.folder / "report.html").read_text(encoding="utf-8"))
    assert {f"sofa{MARKUP}", f"home{MARKUP}"} <= set(page.texts)
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert not page.attributes & {"src", "href", "onerror"}
