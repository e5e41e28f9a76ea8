"""Public data sets, in the shapes that the command takes."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from product import Failure
from simulation import write_table


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Public:
    """The files under `data`, which docs/papers.md lists. What is made from them goes in `folder`."""

    data: Path | None
    folder: Path

    def file(self, name: str) -> Path:
        if self.data is None or not (self.data / name).exists():
            raise Failure(f"it needs {name} in the folder of --data")
        return self.data / name

    def inputs(self, name: str) -> list[str | Path]:
        return [self.file(f"{name}/log.csv"), "--catalog", self.file(f"{name}/catalog.csv")]

    def clicked_only(self, name: str) -> list[str | Path]:
        """The same without the titles that nobody clicked, which CBOW reads and s2v+ cannot."""
        clicked = {row["doc"] for row in read_table(self.file(f"{name}/log.csv"))}
        catalog = read_table(self.file(f"{name}/catalog.csv"))
        rows = [(row["doc"], row["title"]) for row in catalog if row["doc"] in clicked]
        titles = write_table(self.folder / f"{name}-clicked.csv", "doc,title", rows)
        return [self.file(f"{name}/log.csv"), "--catalog", titles]

    def latest(self, name: str, rows: int) -> list[str | Path]:
        """The same with only the last rows of the log."""
        log = read_table(self.file(f"{name}/log.csv"))[-rows:]
        part = write_table(self.folder / f"{name}-{rows}.csv", ",".join(log[0]), (list(row.values()) for row in log))
        return [part, *self.inputs(name)[1:]]

    def held_out_clicks(self, name: str) -> Path:
        """Each query of the test, with what was clicked for it: lists of good answers only."""
        pairs = dict.fromkeys((row["query"], row["answer"], 1) for row in read_table(self.file(f"{name}/test.csv")))
        return write_table(self.folder / f"{name}-test.csv", "query,doc,grade", pairs)

    def trec(self) -> tuple[list[str | Path], Path]:
        """The Session Track's log with the results that it showed as the catalogue, and each query's graded results."""
        log = self.file("trec-2013/sessiontrack2013.xml")
        topics = dict(line.split() for line in self._lines("trec-2013/sessiontopicmap.txt"))
        grades = {
            (topic, doc): int(grade) for topic, _, doc, grade in map(str.split, self._lines("trec-2013/qrels.txt"))
        }
        titles = {}
        judged = []
        for session in ElementTree.parse(log).iter("session"):
            topic = topics.get(session.get("num", ""), "")
            for search in session.iter("interaction"):
                for result in search.iter("result"):
                    url, title, doc = (result.findtext(name, "") for name in ("url", "title", "clueweb12id"))
                    titles[url] = title
                    if topic:
                        judged.append((search.findtext("query"), url, title, max(grades.get((topic, doc), 0), 0)))
        catalog = write_table(self.folder / "trec-shown.csv", "doc,title", titles.items())
        return [log, "--catalog", catalog], write_table(
            self.folder / "trec-judged.csv", "query,doc,title,grade", judged
        )

    def _lines(self, name: str) -> Iterator[str]:
        return filter(str.strip, self.file(name).read_text(encoding="utf-8").splitlines())
