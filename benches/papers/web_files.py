"""The simulated web as files: a log, and judgments that follow from how it was made.

Grade 3 is the same need (for sites, the same topic), 2 the same topic, and 1 unrelated.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from simulation import write_lines, write_table
from web import COLLECTIONS, TOPIC_SITES, Need, Page, Search, Web, has_home_pages, site, synonym, title_word

LISTS = 6000
# The paper has 19.8 judged URLs for a query.
RETRIEVED = 20
LABELLED_NEEDS = 4000


def grade(need: Need, other: Need) -> int:
    return 3 if other is need else 2 if other.topic == need.topic else 1


@dataclass(frozen=True)
class WebFiles:
    web: Web
    sessions: int
    folder: Path

    @cached_property
    def searches(self) -> list[Search]:
        return list(self.web.searches(self.sessions))

    @cached_property
    def log(self) -> Path:
        rows = (
            (search.time, f"u{search.session}", search.query, page.url, page.title)
            for search in self.searches
            for page in search.clicks or [Page("", "", 0)]
        )
        return write_table(self.folder / "log.csv", "time,user,query,doc,title", rows)

    @cached_property
    def inputs(self) -> list[str | Path]:
        """The arguments that train on the log, with the home pages as its catalogue."""
        homes = write_table(self.folder / "homes.csv", "doc,title", (page[:2] for page in self.web.home_pages()))
        return [self.log, "--catalog", homes, "--catalog-is", "additions"]

    @cached_property
    def page_text(self) -> Path:
        """Every page's title, clicked or not. It stands for the web pages that the paper's CBOW read."""
        titles = [page.title for need in self.web.needs for page in need.pages]
        self._draw("text").shuffle(titles)
        return write_lines(self.folder / "pages.txt", titles)

    @cached_property
    def topic_of(self) -> dict[str, int]:
        """Of each query and site, and of each word that belongs to a topic."""
        topics = range(self.web.topics)
        topical = 3 if self.web.has_topical_words else 1
        concepts = {concept: need.topic for need in self.web.needs for concept in need.concepts[:topical]}
        words = {form(concept): topic for concept, topic in concepts.items() for form in (title_word, synonym)}
        sites = {site(topic, rank): topic for topic in topics for rank in range(TOPIC_SITES)}
        return {search.query: search.need.topic for search in self.searches} | words | sites

    def judged_queries(self, observed: bool, alike: bool) -> Path:
        """Lists whose queries are all in the log, or whose first is not.

        The wrong candidates are drawn at random or, as a system that suggests queries would, are `alike` in a concept.
        """
        draw = self._draw("queries")
        typed = self._wordings
        rows: list[tuple[str, str, int]] = []
        for need, query in self._asked(draw):
            if alike:
                others = [draw.choice(self._needs_with[concept]) for concept in need.concepts]
            else:
                others = [*self._related(need, 1, draw), *self._unrelated(need, 2, draw)]
            needs = [need, need, *others]
            if any(not typed[other.concepts] for other in needs):
                continue
            candidates = {draw.choice(typed[other.concepts]): grade(need, other) for other in needs}
            candidates.pop(query, None)
            if (query in self.topic_of) == observed and max(candidates.values()) == 3 > min(candidates.values()):
                rows += [(query, *candidate) for candidate in candidates.items()]
        return write_table(self.folder / f"queries-{observed}-{alike}.csv", "query,candidate,grade", rows)

    def judged_docs(self, retrieved: bool, synonyms: bool | None = None) -> Path:
        """Pages at random or, as in the paper, pages that an engine `retrieved`: they all have a concept of the need.

        `synonyms` keeps only the queries that have one, or only those that have none.
        """
        draw = self._draw("docs")
        rows = []
        for need, query in self._asked(draw):
            has_synonym = any(synonym(concept) in query.split() for concept in need.concepts)
            if retrieved:
                matches = (self._pages_with[title_word(draw.choice(need.concepts))] for _ in range(RETRIEVED - 2))
                others = [draw.choice(pages) for pages in matches]
            else:
                needs = [*self._related(need, 2, draw), *self._unrelated(need, 3, draw)]
                others = [(other, draw.choice(other.pages)) for other in needs]
            pages = {page: other for other, page in others} | dict.fromkeys(draw.sample(need.pages, 2), need)
            if synonyms in (None, has_synonym):
                rows += [(query, page.url, page.title, grade(need, other)) for page, other in pages.items()]
        return write_table(self.folder / f"docs-{retrieved}-{synonyms}.csv", "query,doc,title,grade", rows)

    def judged_sites(self, home_pages: bool) -> Path:
        """Sites that were clicked, among the topics that have `home_pages` or among those that have none."""
        draw = self._draw("sites")
        clicked = sorted({page.url.split("/")[2] for search in self.searches for page in search.clicks})
        sites = [name for name in clicked if has_home_pages(self.topic_of[name]) == home_pages]
        rows = []
        for name in sites:
            same = [other for other in sites if self.topic_of[other] == self.topic_of[name] and other != name]
            rest = [other for other in sites if self.topic_of[other] != self.topic_of[name]]
            if len(same) >= 2:
                rows += [(name, other, 3) for other in draw.sample(same, 2)]
                rows += [(name, other, 1) for other in draw.sample(rest, 3)]
        return write_table(self.folder / f"sites-{home_pages}.csv", "site,candidate,grade", rows)

    def judged_titles(self, irrelevant: int, names_topic: bool) -> Path:
        """Home pages' titles as lists of queries, so that one model can be asked about titles of any sort."""
        draw = self._draw("titles")
        lists = {}
        for topic in list(range(self.web.topics)) * 5:
            others = draw.sample([other for other in range(self.web.topics) if other != topic], 3)
            title, *titles = (self.web.home_title(it, irrelevant, names_topic, draw) for it in [topic] * 3 + others)
            lists[title] = zip(titles, [3, 3, 1, 1, 1], strict=True)
        rows = [(title, *candidate) for title, candidates in lists.items() for candidate in candidates]
        return write_table(self.folder / f"titles-{irrelevant}-{names_topic}.csv", "query,candidate,grade", rows)

    def labels(self, by_clicks: bool) -> Path:
        """The collection that a query's clicks favour, or else a group of topics.

        A need has one query, or a classifier would learn its label from another wording.
        """
        draw = self._draw("labels")
        needs = [need for need in self.web.needs[:LABELLED_NEEDS] if self._wordings[need.concepts]]
        queries = [draw.choice(self._wordings[need.concepts]) for need in needs]
        labels = [need.pages[0].collection if by_clicks else need.topic % COLLECTIONS for need in needs]
        return write_table(self.folder / f"labels-{by_clicks}.csv", "query,label", zip(queries, labels, strict=True))

    @cached_property
    def _pages_with(self) -> dict[str, list[tuple[Need, Page]]]:
        pages = defaultdict(list)
        for need in self.web.needs:
            for page in need.pages:
                for word in page.title.split():
                    pages[word].append((need, page))
        return pages

    @cached_property
    def _needs_with(self) -> dict[int, list[Need]]:
        needs = defaultdict(list)
        for need in self.web.needs:
            for concept in need.concepts:
                needs[concept].append(need)
        return needs

    @cached_property
    def _wordings(self) -> dict[tuple[int, int, int], list[str]]:
        """The log's searches for each need, by its concepts."""
        wordings = defaultdict(list)
        for search in self.searches:
            wordings[search.need.concepts].append(search.query)
        return wordings

    def _draw(self, purpose: str) -> random.Random:
        return random.Random(f"{purpose} {self.web.seed}")

    def _asked(self, draw: random.Random) -> Iterable[tuple[Need, str]]:
        """Distinct queries, drawn as the log's are."""
        needs = [self.web.pick(draw) for _ in range(LISTS)]
        return [(need, query) for query, need in {self.web.query(need, draw): need for need in needs}.items()]

    def _related(self, need: Need, count: int, draw: random.Random) -> list[Need]:
        return draw.sample(
            [other for other in self.web.needs[need.topic :: self.web.topics] if other is not need], count
        )

    def _unrelated(self, need: Need, count: int, draw: random.Random) -> Iterator[Need]:
        while count:
            other = self.web.pick(draw)
            if other.topic != need.topic:
                count -= 1
                yield other
