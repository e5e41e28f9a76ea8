"""A simulated log and simulated news with planted relations, for Query2Vec's analogies.

A relation has pairs of words. The two words of a pair share some subject words, and all the words on one side of a
relation share some role words, so "a is to b as c is to d" is true of their contexts. Every source draws its texts in
the same way and they differ only in length, so none is made to be the best.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from simulation import CLICKS, NEXT_QUERY_CHANCE, word, write_lines, write_table, zipf

# The words of a semantic pair may meet in one text, as a person and their film do. Those of a syntactic pair are forms
# of one word, and never do.
RELATIONS = ["syntactic"] * 4 + ["semantic"] * 4
PAIRS = 250 * len(RELATIONS)
QUESTIONS_A_RELATION = 500
OTHER_WORDS = 5000
PAGES_A_WORD = 100
TITLE_WORDS = 8
# The paper's news has about this many words for each word of its clicked titles.
PAPERS_NEWS_SHARE = 0.6
# How often a clicked title, or the next query, is about the other word of the pair.
PARTNER_CHANCE = 0.2


class Head(NamedTuple):
    """What a text is about: one word of a pair."""

    pair: int
    side: int

    @property
    def text(self) -> str:
        return word(OTHER_WORDS + 2 * self.pair + self.side)

    @property
    def partner(self) -> Head:
        return Head(self.pair, 1 - self.side)

    @property
    def relation(self) -> int:
        return self.pair % len(RELATIONS)

    def or_partner(self, draw: random.Random) -> Head:
        return self.partner if draw.random() < PARTNER_CHANCE else self


def pick(draw: random.Random) -> Head:
    return Head(zipf(draw, PAIRS, 50), draw.randrange(2))


@dataclass(frozen=True)
class Relations:
    folder: Path
    sessions: int
    seed: int
    # The chance that a session's next query is about another pair.
    drift: float
    # How many times the paper's share of news there is.
    more_news: float

    @cached_property
    def log(self) -> Path:
        return write_table(self.folder / "log.csv", "session,query,doc,title", self._rows())

    @cached_property
    def news(self) -> Path:
        draw = random.Random(f"news {self.seed}")
        clicks = self.sessions / (1 - NEXT_QUERY_CHANCE) * sum(CLICKS) / len(CLICKS)
        count = round(self.more_news * PAPERS_NEWS_SHARE * clicks)
        lines = (self._text(pick(draw), TITLE_WORDS, draw) for _ in range(count))
        return write_lines(self.folder / "news.txt", lines)

    @cached_property
    def questions(self) -> Path:
        draw = random.Random(f"questions {self.seed}")
        lines = []
        for section in dict.fromkeys(RELATIONS):
            lines.append(f": {section}")
            for relation in (number for number, kind in enumerate(RELATIONS) if kind == section):
                for _ in range(QUESTIONS_A_RELATION):
                    pairs = draw.sample(range(relation, PAIRS, len(RELATIONS)), 2)
                    lines.append(" ".join(Head(pair, side).text for pair in pairs for side in (0, 1)))
        return write_lines(self.folder / "questions.txt", lines)

    @cached_property
    def _vocabulary(self) -> tuple[list[str], list[list[str]], list[list[str]]]:
        """All the other words, each pair's subject words, and the role words of each side of each relation."""
        draw = random.Random(f"words {self.seed}")
        others = [word(number) for number in range(OTHER_WORDS)]
        subjects = [draw.sample(others, 10) for _ in range(PAIRS)]
        roles = [draw.sample(others, 20) for _ in range(2 * len(RELATIONS))]
        return others, subjects, roles

    def _text(self, head: Head, length: int, draw: random.Random) -> str:
        others, subjects, roles = self._vocabulary
        words = [head.text]
        while len(words) < length:
            chance = draw.random()
            if chance < 0.25:
                words.append(draw.choice(subjects[head.pair]))
            elif chance < 0.4:
                words.append(draw.choice(roles[2 * head.relation + head.side]))
            elif chance < 0.43 and RELATIONS[head.relation] == "semantic":
                words.append(head.partner.text)
            else:
                words.append(others[zipf(draw, OTHER_WORDS, 2)])
        draw.shuffle(words)
        return " ".join(words)

    def _rows(self) -> Iterator[tuple[int, str, str, str]]:
        draw = random.Random(f"log {self.seed}")
        titles: dict[str, str] = {}
        for session in range(self.sessions):
            head = pick(draw)
            while True:
                query = self._text(head, draw.randint(1, 4), draw)
                clicked = [head.or_partner(draw) for _ in range(draw.choice(CLICKS))]
                for about in clicked:
                    doc = f"{about.text}{zipf(draw, PAGES_A_WORD, 10)}"
                    if doc not in titles:
                        titles[doc] = self._text(about, TITLE_WORDS, draw)
                    yield session, query, doc, titles[doc]
                if not clicked:
                    yield session, query, "", ""
                if draw.random() > NEXT_QUERY_CHANCE:
                    break
                head = pick(draw) if draw.random() < self.drift else head.or_partner(draw)
