"""benches/papers, which makes the tables of docs/papers.md."""

import re
import subprocess
import sys

from conftest import BINARY, ROOT


def script(folder, *arguments):
    command = [sys.executable, "-B", ROOT / "benches/papers", "--binary", BINARY, "--work", folder / "work"]
    return subprocess.run([*command, *arguments], capture_output=True, encoding="utf-8")


def test_each_table_of_the_page_is_one_that_the_script_makes(tmp_path):
    refusal = script(tmp_path, "table-7")
    assert refusal.returncode == 2
    made = set(refusal.stderr.split("choose from ")[1].strip().split(", ")) - {"pictures"}
    page = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^<!-- (\S+) -->\n\n\|.*\n\|---", page, re.M)) == made


def test_a_table_is_measured_and_replaces_the_old_one(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("Before.\n\n<!-- map -->\n\n| old |\n|---|\n\nAfter.\n")
    done = script(tmp_path, "map", "real-ranking", "--scale", "0.1", "--page", page)
    assert done.returncode == 1 and "real-ranking was not made: it needs xbox-shop/test.csv" in done.stderr
    assert page.read_text() == f"Before.\n\n{done.stdout}After.\n"
    same_topic = {name: float(share) for name, share in re.findall(r"^\| (\w+) \| ([\d.]+)", done.stdout, re.M)}
    assert min(same_topic["QueryGram"], same_topic["ClickGram"]) > 5 * same_topic["Chance"]


def test_an_ordinary_build_has_no_ablations_and_the_script_says_so(tmp_path):
    done = script(tmp_path, "dimensions", "--scale", "0.002")
    assert done.returncode == 1 and "word2vec-start changed nothing" in done.stderr and not done.stdout
