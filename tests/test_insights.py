"""`insights` from Python, and its page and table as other parsers see them."""

import csv
import json

import pandas
import session2vec
from conftest import Shop
from test_report import MARKUP, Page


def test_python_gives_the_commands_json_and_files(tmp_path, monkeypatch):
    shop = Shop(tmp_path)
    monkeypatch.chdir(tmp_path)
    expected = shop.json("insights log.csv --catalog catalog.csv -o a.html --csv a.csv")
    found = session2vec.insights(pandas.read_csv("log.csv"), catalog="catalog.csv", output="b.html", csv="b.csv")
    assert found == expected and found["cures"]
    for ending in ("html", "csv"):
        assert (tmp_path / f"a.{ending}").read_bytes() == (tmp_path / f"b.{ending}").read_bytes()

    table = pandas.read_csv("a.csv")
    for name in ("no_clicks", "retyped", "ranked_low"):
        rows = table[table["list"] == name]
        assert list(zip(rows["query"], rows["lost"], strict=True)) == [(it["query"], it["lost"]) for it in found[name]]
    assert table[table["list"] == "periods"]["searches"].sum() == found["figures"]["searches"]


def test_users_text_stays_text_in_the_page_and_the_tables(tmp_path):
    shop = Shop(tmp_path)
    typed = [MARKUP, "=cmd|' /c calc'!a0", "@sum(a:a)", "+1-2", "x;=1+1", "mar 3"]
    rows = [
        {"user": f"{query}{n}", "query": text, "doc": doc, "num_results": len(doc)}
        for query in typed
        for n in range(4)
        for text, doc in ((query, ""), ("sofa", "E1"))
    ]
    shop.write("log.jsonl", map(json.dumps, rows))
    found = shop.json("insights log.jsonl --catalog catalog.csv -o report.html --csv all.csv --review review.csv")
    assert {problem["query"] for problem in found["no_results"]} == set(typed)

    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert set(typed) <= set(page.texts)
    assert not page.tags & {"script", "img", "link", "iframe"} and not page.attributes & {"src", "onerror"}
    for name, separator in (("all.csv", ","), ("all.csv", ";"), ("review.csv", ",")):
        with open(tmp_path / name, encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert any("@sum(a:a)" in cell for cell in cells)
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@", "mar 3"))]
