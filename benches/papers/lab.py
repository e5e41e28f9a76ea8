"""What every experiment is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from functools import cache
from pathlib import Path

from product import Product
from public import Public
from relations import Relations
from web import Web
from web_files import WebFiles

SMALL = 30_000
LARGE = 300_000
USUAL_WEB = Web()

Row = Sequence[str | int | float | None]


@dataclass(frozen=True)
class Lab:
    product: Product
    public: Public
    folder: Path
    seed: int
    # Multiplies the length of each simulated log.
    scale: float

    def web(self, sessions: int, web: Web = USUAL_WEB) -> WebFiles:
        return _web_files(replace(web, seed=self.seed), self._scaled(sessions), self.folder)

    def relations(self, sessions: int, drift: float = 0.1, more_news: float = 1) -> Relations:
        settings = (self._scaled(sessions), self.seed, drift, more_news)
        return Relations(self.folder / _named("relations", settings), *settings)

    def _scaled(self, sessions: int) -> int:
        return max(round(sessions * self.scale), 1)


# An experiment gives the headings of its table, and then each row.
Experiment = Callable[[Lab], Iterator[Row]]


@cache
def _web_files(web: Web, sessions: int, folder: Path) -> WebFiles:
    return WebFiles(web, sessions, folder / _named("web", (sessions, *astuple(web))))


def _named(kind: str, settings: Sequence[object]) -> str:
    return "-".join([kind, *map(str, settings)])
