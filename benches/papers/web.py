"""A simulated web search log, shaped like that of the session2vec paper.

A need belongs to a topic and is three concepts. A concept has the word that titles use, and a synonym that only
searchers use. A need has six pages on its topic's sites, each in another collection. The world does not depend on the
number of sessions, so a longer log has more evidence about the same things.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from simulation import CLICKS, NEXT_QUERY_CHANCE, word, zipf

TOPIC_CONCEPTS = 8
TOPIC_SITES = 10
PAGES = 6
COLLECTIONS = 12
SYNONYM_SHARE = 0.15
STRAY_CLICK_SHARE = 0.08
FIRST_SITE_WORD = 10_000_000
FIRST_COLLECTION_WORD = 20_000_000


class Page(NamedTuple):
    url: str
    title: str
    collection: int


class Need(NamedTuple):
    topic: int
    concepts: tuple[int, int, int]
    # The most wanted first.
    pages: list[Page]


class Search(NamedTuple):
    session: int
    time: int
    need: Need
    query: str
    clicks: list[Page]


def title_word(concept: int) -> str:
    return word(2 * concept)


def synonym(concept: int) -> str:
    return word(2 * concept + 1)


def site(topic: int, rank: int) -> str:
    return f"{word(FIRST_SITE_WORD + topic * TOPIC_SITES + rank)}.example"


def has_home_pages(topic: int) -> bool:
    return topic % 2 == 0


@dataclass(frozen=True)
class Web:
    seed: int = 1
    topics: int = 200
    # The chance that a session's next query is about another need.
    drift: float = 0.1
    # Whether all three of a need's concepts are its topic's own. If not, two are shared by all topics.
    has_topical_words: bool = True
    # The share of searches that use their need's nickname: two words that otherwise mean something else.
    nicknames: float = 0

    @property
    def need_count(self) -> int:
        return max(8000, 40 * self.topics)

    @property
    def general_concepts(self) -> int:
        return self.need_count // 4

    @cached_property
    def needs(self) -> list[Need]:
        """The most searched first."""
        draw = random.Random(f"needs {self.seed}")
        return [self._need(number, draw) for number in range(self.need_count)]

    def home_pages(self) -> Iterator[Page]:
        """Half the topics have them. Their titles are one word about the topic and five about nothing."""
        draw = random.Random(f"homes {self.seed}")
        for topic in filter(has_home_pages, range(self.topics)):
            for rank in range(TOPIC_SITES):
                yield Page(f"https://{site(topic, rank)}/", self.home_title(topic, 5, False, draw), 0)

    def home_title(self, topic: int, irrelevant: int, names_topic: bool, draw: random.Random) -> str:
        """Its word about the topic is any of several, unless it `names_topic` as all the topic's sites do."""
        concept = topic * TOPIC_CONCEPTS if names_topic else self._topic_concept(topic, draw)
        return " ".join([title_word(concept), *self._filler(irrelevant, draw)])

    def pick(self, draw: random.Random) -> Need:
        return self.needs[zipf(draw, self.need_count, 20)]

    def query(self, need: Need, draw: random.Random) -> str:
        if self.nicknames and draw.random() < self.nicknames:
            return " ".join(self._filler(2, random.Random(need.pages[0].url)))
        left_out = draw.randrange(5)
        kept = [concept for place, concept in enumerate(need.concepts) if place != left_out]
        return " ".join((synonym if draw.random() < SYNONYM_SHARE else title_word)(concept) for concept in kept)

    def searches(self, sessions: int) -> Iterator[Search]:
        draw = random.Random(f"log {self.seed}")
        for session in range(sessions):
            need = self.pick(draw)
            time = 1_767_225_600 + 20 * session
            while True:
                first = zipf(draw, PAGES, 1)
                places = [(first + click) % PAGES for click in range(draw.choice(CLICKS))]
                clicks = [(self.pick(draw) if draw.random() < STRAY_CLICK_SHARE else need).pages[at] for at in places]
                yield Search(session, time, need, self.query(need, draw), clicks)
                if draw.random() > NEXT_QUERY_CHANCE:
                    break
                time += draw.randrange(40, 240)
                if draw.random() < self.drift:
                    need = self.pick(draw)

    def _need(self, number: int, draw: random.Random) -> Need:
        topic = number % self.topics
        second, third = self._general(30, draw), self._general(300, draw)
        if self.has_topical_words:
            second, third = (concept - concept % self.topics + topic for concept in (second, third))
        concepts = (self._topic_concept(topic, draw), second, third)
        pages = []
        for place, collection in enumerate(draw.sample(range(COLLECTIONS), PAGES)):
            words = [*map(title_word, concepts)]
            for other in [*self._filler(2, draw), word(FIRST_COLLECTION_WORD + collection)]:
                words.insert(draw.randint(0, len(words)), other)
            url = f"https://{site(topic, zipf(draw, TOPIC_SITES, 3))}/p/{number * PAGES + place}"
            pages.append(Page(url, " ".join(words), collection))
        return Need(topic, concepts, pages)

    def _topic_concept(self, topic: int, draw: random.Random) -> int:
        return topic * TOPIC_CONCEPTS + draw.randrange(TOPIC_CONCEPTS)

    def _general(self, head: float, draw: random.Random) -> int:
        return self.topics * TOPIC_CONCEPTS + zipf(draw, self.general_concepts, head)

    def _filler(self, count: int, draw: random.Random) -> list[str]:
        return [title_word(self._general(2, draw)) for _ in range(count)]
