"""The server's answers, beside the command line's and through the clients that people use."""

import json
import shlex
import subprocess
from array import array
from urllib.parse import urlencode

import cohere
import jsonschema
import openai
import pytest
from conftest import BINARY, ROOT, Shop
from prometheus_client.openmetrics.parser import text_string_to_metric_families
from serving import Server, keys


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("shop"))
    shop.run("train log.csv --catalog catalog.csv -o joint.s2v --user-profiles")
    shop.run("train log.csv --catalog catalog.csv -o paper.s2v --model s2v+")
    return shop


@pytest.fixture(scope="module")
def servers(models):
    with Server(models.folder / "joint.s2v") as joint, Server(models.folder / "paper.s2v") as paper:
        yield {"joint": joint, "paper": paper}


@pytest.fixture
def server(servers):
    return servers["joint"]


@pytest.mark.parametrize(
    ("model", "command", "path"),
    [
        ("joint", "search 'rain jaket' -k 3 --explain", "search?q=rain+jaket&k=3&explain"),
        ("joint", "search 'waterprof slepingbag'", "search?q=waterprof%20slepingbag&explain=false"),
        ("joint", "search mouse --after tent --after keyboard", "search?q=mouse&after=tent&after=keyboard"),
        ("joint", "search boots --clicked A2 --user u473", "search?q=boots&clicked=A2&user=u473"),
        ("joint", "search couch --vectors-only", "search?q=couch&vectors_only=true"),
        ("joint", "search zzqx", "search?q=zzqx"),
        ("joint", "search ''", "search?q="),
        ("joint", "boost wellies", "boost?q=wellies"),
        ("joint", "boost zzqx", "boost?q=zzqx"),
        ("joint", "boost tent --engine solr --id-field sku -k 3", "boost?q=tent&engine=solr&id_field=sku&k=3"),
        ("joint", "similar 'café ☕'", "similar?q=caf%C3%A9+%E2%98%95"),
        ("joint", "similar couch", "similar?q=couch"),
        ("joint", "similar FELLWICK --kind site --to query", "similar?q=FELLWICK&kind=site&to=query"),
        ("joint", "similar A2 --kind doc", "similar?q=A2&kind=doc"),
        ("joint", "complete r --after wellies -k 4", "complete?q=r&after=wellies&k=4"),
        ("joint", "complete 'rain '", "complete?q=rain+"),
        ("joint", "correct 'rain jaket'", "correct?q=rain+jaket"),
        ("joint", "correct sofa", "correct?q=sofa"),
        ("joint", "related tent --after stove -k 3", "related?q=tent&after=stove&k=3"),
        ("joint", "classify jumper -k 2", "classify?q=jumper&k=2"),
        ("paper", "search tent --variant b", "search?q=tent&variant=b"),
        ("paper", "search tent --variant a --clicked E1 --explain", "search?q=tent&variant=a&clicked=E1&explain"),
    ],
)
def test_the_json_is_the_command_lines(models, servers, model, command, path):
    name, *rest = shlex.split(command)
    printed = subprocess.check_output([BINARY, name, f"{model}.s2v", *rest, "--json"], cwd=models.folder)
    assert servers[model].request(f"/v1/{path}").text == printed.decode().strip()


def test_a_documents_id_finds_it_first(server):
    for typed, doc in (("E1", "E1"), (" e1 ", "E1"), ("A11", "A11"), ("d10", "D10")):
        hits = server.ask("/v1/search", q=typed, k=3, explain="true")["results"]
        assert hits[0]["key"] == doc and len({hit["key"] for hit in hits}) == len(hits) <= 3
        assert [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
        assert sum(hits[0]["parts"].values()) == pytest.approx(hits[0]["score"], abs=1e-4)


def test_an_id_that_people_use_as_a_word_is_a_word(tmp_path):
    shop = Shop(tmp_path)
    with (tmp_path / "catalog.csv").open("a") as catalog:
        catalog.write("torch,Wicker basket,Fellwick,home\n")
    shop.run("train log.csv --catalog catalog.csv -o m.s2v")
    assert keys(shop.json("search m.s2v torch"))[0] != "torch"


@pytest.mark.parametrize(("model", "kind"), [("joint", "query"), ("joint", "doc"), ("paper", "query")])
def test_openais_clients_get_the_command_lines_vectors(models, servers, model, kind):
    texts, url, name = ["rain jaket boots", "sofa", "tent kettle"], f"{servers[model].url}/v1", f"{model}-{kind}"
    lines = models.run(f"embed {model}.s2v --kind {kind} --input - --json", "\n".join(texts)).splitlines()
    expected = [array("f", json.loads(line)["vector"]) for line in lines]
    client = openai.OpenAI(base_url=url, api_key="unused")
    assert name in [listed.id for listed in client.models.list()]
    for options in ({}, {"encoding_format": "float", "dimensions": len(expected[0])}):
        answer = client.embeddings.create(model=name, input=texts, **options)
        assert [array("f", item.embedding) for item in answer.data] == expected
    assert array("f", client.embeddings.create(model=name, input=texts[1]).data[0].embedding) == expected[1]
    printed = subprocess.check_output(["node", ROOT / "tests/openai_client.js", url, name, *texts])
    assert [array("f", vector) for vector in json.loads(printed)] == expected


def test_unknown_text_never_gets_a_zero_vector(server):
    create = openai.OpenAI(base_url=f"{server.url}/v1", api_key="unused").embeddings.create
    texts = ["zzqx", "sofa", "", "🦖", "tent"]
    filled = create(model="joint", input=texts).data
    assert [sum(value**2 for value in item.embedding) for item in filled] == pytest.approx([1] * 5, abs=1e-2)
    kept = create(model="joint", input=texts, extra_body={"skip_unknown": True}).data
    assert [item.index for item in kept] == [1, 4] and all(any(item.embedding) for item in kept)
    with pytest.raises(openai.BadRequestError, match="token ids"):
        create(model="joint", input=[[1, 2]])
    with pytest.raises(openai.NotFoundError, match="joint-doc"):
        create(model="joint-docs", input="sofa")


@pytest.mark.parametrize("model", ["joint", "paper"])
@pytest.mark.parametrize("version", [cohere.Client, cohere.ClientV2])
def test_coheres_clients_rerank_text_that_the_model_has_never_seen(servers, model, version):
    client = version(api_key="unused", base_url=servers[model].url)
    documents = ["zzqx", "A corner sofa in grey", "Light rain jacket for cycling", "Steel kettle"]
    results = client.rerank(model="any", query="rain jacket", documents=documents).results
    scores = [result.relevance_score for result in results]
    assert (results[0].index, results[-1].index) == (2, 0)
    assert scores == sorted(scores, reverse=True) and 1 >= scores[0] > 0.5 > scores[1] and scores[-1] == 0
    assert len(client.rerank(model="any", query="kettle", documents=documents, top_n=1).results) == 1
    unknown = client.rerank(model="any", query="zzqx", documents=documents).results
    assert [(result.index, result.relevance_score) for result in unknown] == [(at, 0) for at in range(4)]


def test_known_documents_are_reranked_as_search_ranks_them(server):
    client = cohere.Client(api_key="unused", base_url=server.url)
    firsts = set()
    for after in ("pest control", "keyboard"):
        hits = server.ask("/v1/search", q="mouse", k=6, after=after)["results"][::-1]
        forms = ([hit["key"] for hit in hits], [hit["title"].upper() for hit in hits])
        for documents in (*forms, [{"id": hit["key"], "text": "sofa"} for hit in hits]):
            session = {"additional_body_parameters": {"after": [after], "order_weight": 0}}
            answer = client.rerank(query="mouse", documents=documents, return_documents=True, request_options=session)
            assert [result.index for result in answer.results] == [5, 4, 3, 2, 1, 0]
            assert answer.results[0].relevance_score > 0.9
        assert (answer.results[0].document.id, answer.results[0].document.text) == (hits[-1]["key"], "sofa")
        firsts.add(hits[-1]["key"])
    assert len(firsts) == 2
    assert client.rerank(query="E1", documents=["A2", "E1"]).results[0].index == 1


def reranked(server, query, documents, **more):
    results = server.ask("/v2/rerank", {"query": query, "documents": documents, **more})["results"]
    assert [one["relevance_score"] for one in results] == sorted(one["relevance_score"] for one in results)[::-1]
    return [one["index"] for one in results], [one["relevance_score"] for one in results]


def test_the_order_as_sent_is_evidence(server):
    alike = ["Linen sofa in grey", "Grey linen sofa", "Velvet sofa"]
    for documents in (alike, alike[::-1]):
        assert reranked(server, "comfy sofa", documents)[0][0] == 0
    unordered = [reranked(server, "comfy sofa", one, order_weight=0)[0] for one in (alike, alike[::-1])]
    assert unordered[0] == [2 - place for place in unordered[1]]
    # It does not outweigh what is plainly off the subject, and an id that the model lacks keeps its place.
    assert reranked(server, "comfy sofa", ["Steel kettle", {"id": "new"}, "Velvet sofa"])[0] == [2, 1, 0]
    assert server.request("/v2/rerank", {"query": "sofa", "documents": alike, "order_weight": -1}).status == 400


def test_a_score_says_how_relevant_a_document_is_whatever_the_others_are(server):
    for query in ("rain jacket", "wellies", "poncho for cycling", "lamp zzqx"):
        for documents in (["Steel kettle"], ["D9", "F2"]):
            assert max(reranked(server, query, documents)[1]) < 0.1, (query, documents)
    assert min(reranked(server, "rain jacket", ["A2", "A3", "Blue rain jacket"])[1]) > 0.8
    assert reranked(server, "wellies", ["B5"])[1][0] > 0.9


def test_documents_are_given_by_id_with_only_the_fields_that_are_asked_for(shop):
    shop.write("joint.s2v.rules.csv", ["action,query,doc", "hide,,C1", "hide,jacket,A2"])
    a2 = {"key": "A2", "title": "Packable rain jacket with hood"}
    with Server(shop.folder / "joint.s2v") as server:
        assert server.ask("/v1/documents", id=["Z99", "A2", "C1"]) == {"documents": [None, a2, None]}
        shown = server.ask("/v1/documents", id="A2", show="site")
        assert shown == {"documents": [a2 | {"fields": {"site": ["Fellwick"]}}]}
        assert server.request("/v1/documents?id=A2&show=cost").status == 400
        assert server.ask("/v1/info")["fields"] == [
            {"name": name, "type": "keyword"} for name in ("site", "collection")
        ]


def test_the_openapi_document_is_true_to_the_routes(server):
    spec = server.ask("/openapi.json")
    shared = spec["components"]["parameters"]
    samples = {"q": "tent", "k": 1000, "kind": "term", "to": "doc", "variant": "a", "explain": "true"}
    samples |= {"vectors_only": "false", "after": ["stove"] * 50, "clicked": "C5", "user": "u473"}
    samples |= {"engine": "solr", "id_field": "sku", "filter": "site=Fellwick", "offset": 2, "show": "site"}
    samples |= {"id": ["A2", "no such id"]}
    assert samples.keys() == shared.keys()
    bodies = {
        "EmbeddingsRequest": {"input": ["tent"], "encoding_format": "base64", "skip_unknown": True},
        "RerankRequest": {"query": "tent", "documents": ["A2", {"title": "Tent"}], "return_documents": True},
    }

    def check(value, described):
        schema = described["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator(schema | {"components": spec["components"]}).validate(value)

    for path, methods in spec["paths"].items():
        ((method, operation),) = methods.items()
        names = [given.get("name") or given["$ref"].split("/")[-1] for given in operation.get("parameters", [])]
        body = None
        if sent := operation.get("requestBody"):
            body = bodies[sent["content"]["application/json"]["schema"]["$ref"].split("/")[-1]]
            check(body, sent)
        url = f"{path}?{urlencode({name: samples[name] for name in names}, doseq=True)}"
        response, promised = server.request(url, body, method.upper()), operation["responses"]["200"]
        assert response.status == 200 and response.headers.get_content_type() in promised["content"], response.text
        if response.json:
            check(response.json, promised)
        for unlisted in shared.keys() - names if names else []:
            refused = server.request(f"{url}&{urlencode({unlisted: samples[unlisted]}, doseq=True)}")
            assert refused.status == 400
            check(refused.json, spec["components"]["responses"]["Refusal"])


def test_metrics_count_requests_and_hold_no_text_of_theirs(models):
    with Server(models.folder / "joint.s2v") as server:
        for path in ("/v1/search?q=secret", "/v1/search?q=secret", "/v1/search?secret", "/secret"):
            server.request(path)
        text = server.request("/metrics").text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    counts = {tuple(s.labels.values()): s.value for s in samples if s.name == "session2vec_requests_total"}
    assert counts == {("/v1/search", "200"): 2, ("/v1/search", "400"): 1, ("other", "404"): 1}
    assert "secret" not in text
