"""Runs the manual's examples on the example shop, and follows its links."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from conftest import BINARY, ROOT
from serving import Server

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md")), ROOT / "examples/shop/README.md"]
TUTORIAL = ROOT / "docs/tutorial.md"
# tests/test_engines.py runs the commands that have one of these.
ENGINES = ("http://localhost:9200", "http://localhost:8983")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def python_examples(page):
    return "\n".join(blocks(page, "python"))


def commands(page):
    """The tests of the server start it for themselves."""
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [line for line in lines if re.match(r"session2vec (?!serve)", line)]


def transcript(page):
    """Each command of the `console` blocks, and the output under it. A command goes on after a last `\\` or `|`."""
    examples = [example for block in blocks(page, "console") for example in re.split(r"^\$ ", block, flags=re.M)[1:]]
    return [re.fullmatch(r"((?:.*[\\|]\n)*.*)\n((?s:.*))", example).groups() for example in examples]


def printed(script, folder):
    """Both streams, as a terminal would show them."""
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "no_proxy": "*"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, f"{script}: {done.stdout}"
    return done.stdout


def is_shown(output, shown):
    """`…` stands for any text. Scores differ a little between processors, and the columns' widths with them."""

    def stable(text):
        return " ".join(re.sub(r"[-+]?\d+\.\d{3,}", "0", text).split())

    return bool(re.fullmatch(".*".join(re.escape(stable(part)) for part in shown.split("…")), stable(output)))


def follow(examples, folder):
    assert examples
    for command, shown in examples:
        output = printed(command, folder)
        assert is_shown(output, shown), f"{command}\n{output}"


def start_tutorial(parent):
    """Makes the tutorial's folder beside a checkout, as it says to."""
    shutil.copytree(ROOT / "examples", parent / "checkout/examples")
    (script,) = blocks(TUTORIAL, "bash")
    return printed(f"{script}pwd", parent / "checkout").strip()


@pytest.fixture
def folder(shop):
    """The files that the examples name."""
    for name in ("shop.s2v", "other.s2v", "words.s2v"):
        shutil.copy(shop.folder / "joint.s2v", shop.folder / name)
    for name in ("exports", "logs", "examples/shop"):
        shutil.copytree(
            ROOT / "examples/shop",
            shop.folder / name,
            ignore=None if "/" in name else lambda _, names: set(names) - {"log.csv"},
        )
    shutil.copytree(ROOT / "crates/logs/tests/reading/fixtures", shop.folder, dirs_exist_ok=True)
    shop.write("today.csv", ["query,doc,count", "couch,E1,5"])
    shop.write("news.txt", ["the rain fell on the tent", "a sofa is a couch"] * 20)
    shop.write("pairs.csv", ["query,candidate,grade", "sofa,couch,2", "sofa,tent,0"])
    shop.write("judged.csv", ["query,doc,grade", "couch,E1,2", "couch,C1,0"])
    shop.write("qrels.txt", ["1 0 E1 2", "1 0 C1 0"])
    shop.write("topics.txt", ["1\tcouch"])
    return shop.folder


def run(line, folder):
    line = shlex.quote(str(BINARY)) + line.removeprefix("session2vec")
    done = subprocess.run(line, shell=True, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"{line}: {done.stderr}"
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_every_command_runs(page, folder):
    for line in commands(page):
        run(line, folder)


def test_the_tutorial_shows_what_is_printed(tmp_path):
    examples = [example for example in transcript(TUTORIAL) if not any(url in example[0] for url in ENGINES)]
    follow(examples, start_tutorial(tmp_path))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if transcript(page) and page != TUTORIAL], ids=lambda page: page.name
)
def test_a_page_shows_what_is_printed(page, folder):
    follow(transcript(page), folder)


def test_only_scores_and_what_is_left_out_may_differ():
    assert is_shown("score  doc\n10.125  A1\n-0.250  B2\nDone", "score doc\n9.875 A1\n…")
    for output in ("0.125 B2, 22.4%", "0.125 A1, 22.5%", "0.125 A1, 22.4% and more"):
        assert not is_shown(output, "0.125 A1, 22.4%")


def test_the_nightly_script_speaks_only_when_it_fails(folder):
    (script,) = blocks(ROOT / "docs/nightly.md", "bash")
    (folder / "nightly.sh").write_text(script)

    def night():
        path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
        return subprocess.run(["sh", folder / "nightly.sh"], env=os.environ | path, capture_output=True, text=True)

    failed = night()
    assert failed.returncode == 1 and "logs/" in failed.stdout
    shutil.copy(folder / "today.csv", folder / re.search(r"logs/[-\d]+\.csv", failed.stdout)[0])
    done = night()
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert json.loads((folder / "report.json").read_text())["searches"] == 5


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_examples_run(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    names = {}
    exec(python_examples(ROOT / page), names)
    assert names["space"].search("wellies")


def test_the_servers_examples_run(folder):
    with Server(folder / "shop.s2v") as server:
        examples = python_examples(ROOT / "docs/http.md").replace("http://127.0.0.1:7878", server.url)
        exec(f"import cohere, openai\n{examples}", {})
        assert 'route="/v2/rerank"' in server.request("/metrics").text


def test_the_index_lists_every_page():
    linked = set(re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/README.md").read_text(encoding="utf-8")))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")} - {"README.md"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], anchor
