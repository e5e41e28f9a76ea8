"""Runs the guides' own scripts and code against a real OpenSearch and a real Solr."""

import csv
import json
import os
import socket
import string
import subprocess

import pytest
from conftest import BINARY, ROOT, Shop
from engines import OpenSearch, Solr, free_port
from serving import Server, keys
from test_manual import TUTORIAL, blocks, follow, start_tutorial, transcript

AWKWARD_IDS = ['a"b\\', "x OR *:*", "${rows}", "{!lucene}é 1", "AND"]
AWKWARD_TEXTS = ['tent" OR *:*', "{!lucene}*:*", "${rows} \\", "title:* -sofa", '"}},{"match_all":{', "{{q}} \n\t", "*"]


class Site(Shop):
    """A shop with an engine, which follows that engine's guide."""

    def __init__(self, folder, engine, name):
        super().__init__(folder)
        self.engine = engine
        self.name = name
        self.load_script, self.night, self.roll_back, self.load_synonyms = blocks(self.guide, "bash")
        (folder / "load.sh").write_text(self.localised(self.load_script))
        self.create()

    def localised(self, text):
        text = text.replace("/var/solr/data", str(self.engine.home)).replace(self.address, self.engine.url)
        return text.replace("/products", f"/{self.name}").replace("=products", f"={self.name}")

    def shell(self, script):
        environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "no_proxy": "*"}
        command = ["bash", "-ec", self.localised(script)]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def follow(self, script):
        done = self.shell(script)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]

    def open(self, extra_rows=(), flags=""):
        """Indexes the catalogue, trains, and takes up the guide's code with no server to ask."""
        with (self.folder / "catalog.csv").open("a", newline="", encoding="utf-8") as catalog:
            csv.writer(catalog, lineterminator="\n").writerows(
                [doc, title, "Fellwick", "home"] for doc, title in extra_rows
            )
        with (self.folder / "catalog.csv").open(encoding="utf-8") as catalog:
            self.products = {
                doc: {"title": title, "brand_s": brand} for doc, title, brand, _ in [*csv.reader(catalog)][1:]
            }
        self.index(self.products)
        self.run(f"train log.csv --catalog catalog.csv -o shop.s2v {flags}")
        self.use(f"http://127.0.0.1:{free_port()}")

    def use(self, server, patience=30):
        code = self.localised("\n".join(blocks(self.guide, "python"))).replace("http://127.0.0.1:7878", server)
        self.code = {}
        exec(code.replace("timeout=0.1", f"timeout={patience}"), self.code)

    def ids(self, text, way, filters=()):
        return self.ids_in(self.code["search"](text, filters, self.code.get(way, way), **{self.size: 200}))

    def ours(self, text):
        return keys(json.loads(self.run("search shop.s2v --input - --json", text)))

    def set_rules(self, *rows):
        self.write("shop.s2v.rules.csv", ["action,query,doc", *rows])


class OpenSearchSite(Site):
    start = OpenSearch
    guide = ROOT / "docs/opensearch.md"
    address = "http://localhost:9200"
    size = "size"

    def create(self):
        fields = {"title": {"type": "text"}, "brand_s": {"type": "keyword"}}
        self.engine.call(f"/{self.name}", {"mappings": {"properties": fields}}, "PUT")

    def create_unstored_field(self):
        self.engine.call(f"/{self.name}", method="DELETE")
        self.engine.call(f"/{self.name}", {"mappings": {"_source": {"excludes": ["title"]}}}, "PUT")

    def index(self, products):
        lines = [line for doc, product in products.items() for line in ({"index": {"_id": doc}}, product)]
        bulk = "".join(f"{json.dumps(line)}\n" for line in lines)
        assert not self.engine.call(f"/{self.name}/_bulk?refresh=true", bulk)["errors"]

    def stored(self):
        return {
            hit["_id"]: hit["_source"] for hit in self.engine.call(f"/{self.name}/_search?size=200")["hits"]["hits"]
        }

    def ids_in(self, reply):
        return [hit["_id"] for hit in reply["hits"]["hits"]]

    def of_brand(self, brand):
        return [{"term": {"brand_s": brand}}]

    def brands(self, text, way):
        reply = self.code["search"](text, (), self.code[way], aggs={"brands": {"terms": {"field": "brand_s"}}})
        return {bucket["key"]: bucket["doc_count"] for bucket in reply["aggregations"]["brands"]["buckets"]}

    def plain(self, text, operator):
        return {"match": {"title": {"query": text, "operator": operator}}}

    def with_synonyms_alone(self, text, operator):
        return self.code["with_synonyms"](text, operator)["dis_max"]["queries"][1]


class SolrSite(Site):
    start = Solr
    guide = ROOT / "docs/solr.md"
    address = "http://localhost:8983"
    size = "limit"

    def create(self):
        self.engine.create(self.name)
        self.add_field(name="title", stored=True)

    def add_field(self, **field):
        self.engine.call(
            f"/solr/{self.name}/schema", {"add-field": {"type": "text_general", "multiValued": False, **field}}
        )

    def create_unstored_field(self):
        self.add_field(name="description", stored=False)

    def index(self, products):
        self.engine.call(
            f"/solr/{self.name}/update?commit=true", [{"id": doc, **more} for doc, more in products.items()]
        )

    def stored(self):
        docs = self.engine.call(f"/solr/{self.name}/select?q=*:*&rows=200")["response"]["docs"]
        return {doc["id"]: {name: doc[name] for name in doc.keys() - {"id", "_version_", "_root_"}} for doc in docs}

    def ids_in(self, reply):
        return [doc["id"] for doc in reply["response"]["docs"]]

    def of_brand(self, brand):
        return [f'brand_s:"{brand}"']

    def brands(self, text, way):
        reply = self.code["search"](text, (), self.code[way], facet={"brands": {"terms": {"field": "brand_s"}}})
        return {bucket["val"]: bucket["count"] for bucket in reply["facets"]["brands"]["buckets"]}

    def plain(self, text, operator):
        return {"edismax": {"qf": "title", "query": text, "q.op": operator.upper()}}

    def with_synonyms_alone(self, text, operator):
        return self.code["with_synonyms"](text, operator)["bool"]["should"][1]


@pytest.fixture(scope="module", params=[OpenSearchSite, SolrSite], ids=["opensearch", "solr"])
def running(request):
    with request.param.start() as engine:
        yield request.param, engine


@pytest.fixture
def site(running, tmp_path, monkeypatch):
    kind, engine = running
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "*")
    return kind(tmp_path, engine, tmp_path.name)


def test_the_tutorial_ends_in_a_better_ranking(running, tmp_path):
    kind, engine = running
    if kind is SolrSite:
        engine.create("tutorial")
    examples = [
        (command.replace(kind.address, engine.url), shown)
        for command, shown in transcript(TUTORIAL)
        if kind.address in command or command.startswith("session2vec train")
    ]
    assert len(examples) > 1
    follow(examples, start_tutorial(tmp_path))


def test_our_results_come_in_first_and_filters_and_facets_hold(site):
    site.open()
    site.follow("bash load.sh")
    assert site.ids("wellies", "own") == []
    with Server(site.folder / "shop.s2v") as server:
        site.use(server.url)
        for way in ("boosted", "exported"):
            assert site.ids(" Rain  JACKET ", way) == site.ids("rain jacket", way)
            for text in ("wellies", "rain jacket", "couch", "torch"):
                assert site.ids(text, way)[:2] == site.ours(text)[:2], (way, text)
                assert set(site.ids(text, way)) >= set(site.ids(text, "own"))
            # Nobody has typed this, and no title has either word.
            assert site.ids("couch zzqx", way)[0] in ("E1", "E2")
            assert site.ids("zzqx", way) == []
            found = site.ids("wellies", way)
            assert "E1" not in found and len(found) < 15, (way, found)
            brands = [site.products[doc]["brand_s"] for doc in found]
            assert site.brands("wellies", way) == {brand: brands.count(brand) for brand in brands}
            kept = [doc for doc, brand in zip(found, brands, strict=True) if brand == brands[0]]
            assert site.ids("wellies", way, site.of_brand(brands[0])) == kept
            assert site.ids("wellies", way, site.of_brand("Nobody")) == []


def test_chinese_is_matched_by_characters_and_their_pairs(site):
    titles = [
        "上海地图",
        "海上救生衣",
        "儿童雨衣",
        "折叠自行车",
        "山地自行车头盔",
        "电动牙刷",
        "不锈钢水壶",
        "羊毛围巾",
        "防水カメラケース",
    ]
    site.open([(f"Z{number}", title) for number, title in enumerate(titles)])
    site.follow("bash load.sh")
    for text, doc in (
        ("上海", "Z0"),
        ("海上", "Z1"),
        ("我想给孩子买一个好看的头盔", "Z4"),
        ("壶", "Z6"),
        ("kettle 1.7", "D9"),
    ):
        assert site.ids(text, "exported")[0] == doc, text
    assert site.ids("ケースのおすすめ", "exported")[0] == "Z8"


def test_words_run_together_and_fractions_are_matched(site):
    site.open([("Z0", "Copper elbow 4 x 3"), ("Z1", "Copper elbow 3/4 long"), ("Z2", "Rebar bender")])
    site.follow("bash load.sh")
    for text, doc in (("RebarBender", "Z2"), ("3/4 elbow", "Z1"), ("4 3 elbow", "Z0")):
        assert site.ids(text, "exported")[0] == doc, text


def test_a_long_text_stays_under_the_limit_of_clauses(site):
    characters = [chr(0x4E00 + at) for at in range(300)]
    words = [*string.ascii_lowercase, *map(str, range(200))]
    titles = ["".join(characters[at : at + 20]) + " " + " ".join(words[at : at + 20]) for at in range(0, 300, 20)]
    site.open([(f"Z{number}", title) for number, title in enumerate(titles)])
    site.follow("bash load.sh")
    for text in ("".join(characters), " ".join(words)):
        assert "Z0" in site.ids(text, "exported")


def test_a_server_that_is_down_or_slow_is_done_without(site):
    site.open()
    site.follow("bash load.sh")
    assert site.ids("wellies", "boosted")[0] == site.ours("wellies")[0]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.use(f"http://127.0.0.1:{silent.getsockname()[1]}", patience=0.1)
        assert site.ids("wellies", "boosted")[0] == site.ours("wellies")[0]


def test_ids_and_texts_stay_text(site):
    site.open([(doc, "Brass sextant") for doc in AWKWARD_IDS])
    site.set_rules('hide,sextant,"x OR *:*"', "bury,,${rows}", "pin,sextant,AND")
    site.follow("bash load.sh")
    with Server(site.folder / "shop.s2v") as server:
        site.use(server.url)
        # The site's own query has operators of its own.
        site.code["own"] = lambda _: site.plain("zzqx", "or")
        for way in ("boosted", "exported"):
            found = site.ids("sextant", way)
            assert found[0] == "AND" and set(found[1:3]) == {'a"b\\', "{!lucene}é 1"} and "x OR *:*" not in found, way
            assert [text for text in AWKWARD_TEXTS if len(site.ids(text, way)) > 25] == []
            assert site.ids("-sofa", way)[0] in ("E1", "E2")


def test_rules_hold_in_the_engine(site):
    site.open()
    site.index({"NEW": {"title": "Sextant", "brand_s": "Fellwick"}})
    first, second = site.ours("rain jacket")[:2]
    site.set_rules(
        "pin,Rain Jacket,NEW",
        "pin,rain jacket,C2",
        f"hide,rain jacket,{first}",
        f"bury,rain jacket,{second}",
        "hide,,C1",
        "bury,,C2",
        "pin,Große Straße,E1",
        *(f"hide,,gone-{number}" for number in range(1500)),
    )
    site.follow("bash load.sh")
    with Server(site.folder / "shop.s2v") as server:
        site.use(server.url)
        for way in ("boosted", "exported"):
            found = site.ids("rain jacket", way)
            assert found[:2] == ["NEW", "C2"] and found[-1] == second and first not in found, (way, found)
            assert first in site.ids("jacket", way)
            found = site.ids("tent", way)
            assert found[0] == site.ours("tent")[0] and found[-1] == "C2" and "C1" not in found, (way, found)
            assert site.ids("große straße", way)[0] == site.ids("GROSSE STRASSE", way)[0] == "E1"


def test_a_night_leaves_nothing_stale_and_every_product_as_it_was(site):
    def products():
        return {
            doc: {name: fields[name] for name in fields if "session2vec" not in name}
            for doc, fields in site.stored().items()
        }

    site.open()
    site.set_rules("pin,zzqx,E1")
    site.follow("bash load.sh")
    assert site.ids("zzqx", "exported") == ["E1"] and "B5" in site.ids("wellies", "exported")

    # The model loses B5, which the index keeps, and gains a product that the index lacks.
    catalog = (site.folder / "catalog.csv").read_text().splitlines()
    site.write(
        "catalog.csv", [*(row for row in catalog if not row.startswith("B5,")), "Z1,Brass sextant,Fellwick,home"]
    )
    site.write("today.csv", ["query,doc,count", "couch,E1,5"])
    site.set_rules()
    site.follow(site.night)
    assert site.ids("zzqx", "exported") == [] and "B5" not in site.ids("wellies", "exported")
    assert site.stored()["B5"] == site.products["B5"] and products() == site.products

    site.follow(site.roll_back)
    assert site.ids("wellies", "exported")[0] == "B5" and products() == site.products

    # The query passes over stale fields even where nothing has removed them.
    site.follow(site.night.replace("bash load.sh", "sed '/mv query.new/q' load.sh | bash"))
    assert site.stored()["B5"] != site.products["B5"] and "B5" not in site.ids("wellies", "exported")


def test_an_index_that_an_update_would_damage_is_left_alone(site):
    site.create_unstored_field()
    site.open()
    before = site.stored()
    refused = site.shell("bash load.sh")
    assert refused.returncode == 1 and "Use boost alone" in refused.stderr and site.stored() == before


def test_synonyms_add_results_and_take_none_away(site):
    titles = ["Rally Legends 4", "Rally IV strategy guide", "Straße atlas", "Οδος χαρτης"]
    site.open([(f"G{number}", title) for number, title in enumerate(titles)], "--min-users 1")
    clicks = [("rally 4", "G0"), ("rally iv", "G0"), ("straße", "G2"), ("strase", "G2")]
    with (site.folder / "log.csv").open(encoding="utf-8") as log:
        queries = {row["query"] for row in csv.DictReader(log)} | {query for query, _ in clicks}
    site.write(
        "more.csv", ["user,query,doc", *(f"p{user},{query},{doc}" for query, doc in clicks for user in range(9))]
    )
    site.run("train log.csv more.csv --catalog catalog.csv -o shop.s2v")
    site.write("review.csv", ["decision,from,to", "accept,δρόμος,οδος"])
    before = {
        (text, operator): set(site.ids(text, lambda text, operator=operator: site.plain(text, operator)))
        for text in queries
        for operator in ("and", "or")
    }
    site.follow(site.load_synonyms)
    for way in (site.code["with_synonyms"], site.with_synonyms_alone):
        after = {
            (text, operator): set(site.ids(text, lambda text, way=way, operator=operator: way(text, operator)))
            for text, operator in before
        }
        assert [asked for asked in before if before[asked] and not after[asked]] == []
        assert [asked for asked in before if not before[asked] <= after[asked] and asked[1] == "and"] == []
        assert before["rucksack", "and"] == set() and after["rucksack", "and"] == {"C7", "C8"}
        assert after["strase", "and"] == {"G2"}
        assert site.ids("δρόμος", lambda text, way=way: way(text, "and")) == ["G3"]
