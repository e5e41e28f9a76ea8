"""Runs the real binary, which `./test.sh` builds and names in SESSION2VEC."""

import json
import os
import shutil
import subprocess
from html import escape
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = Path(os.environ.get("SESSION2VEC", ROOT / "target/debug/session2vec")).resolve()
MARKUP = "<img src=x onerror=alert(1)><script>alert(1)</script>"


class Shop:
    """A folder with the example shop in it."""

    def __init__(self, folder):
        self.folder = folder
        for name in ("log.csv", "catalog.csv"):
            shutil.copy(ROOT / "examples/shop" / name, folder)

    def run(self, line, stdin=""):
        done = subprocess.run(
            [BINARY, *line.split()], cwd=self.folder, input=stdin, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line):
        return json.loads(self.run(f"{line} --json"))

    def write(self, name, lines):
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")

    def add_markup(self, name, *words):
        """Puts MARKUP after each of `words` in the log or the catalogue."""
        path = self.folder / name
        text = path.read_text(encoding="utf-8")
        for word in words:
            # A catalogue's cells are HTML, so text that looks like markup is escaped there.
            text = text.replace(word, word + (escape(MARKUP) if name == "catalog.csv" else MARKUP))
        path.write_text(text, encoding="utf-8")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    from browsers import launch

    with launch(request.param) as browser:
        yield browser


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    shop.run("train log.csv --catalog catalog.csv -o joint.s2v")
    return shop
