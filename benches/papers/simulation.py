"""What the simulators share: invented words, skewed choices and tables on disk."""

from __future__ import annotations

import csv
import random
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

SYLLABLES = [consonant + vowel for consonant in "bdfghjklmnprstvz" for vowel in "aeiou"]
# With these, a session has the session2vec paper's 2.1 queries and 2.3 clicks.
NEXT_QUERY_CHANCE = 1.1 / 2.1
CLICKS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 3]


@cache
def word(number: int) -> str:
    """A word of its own for each number. Near numbers are spelt unlike, so the order of the text says nothing."""
    count = len(SYLLABLES)
    scrambled = (number + 1) * 2_654_435_761 % count**4
    return "".join(SYLLABLES[scrambled // count**place % count] for place in range(4))


def zipf(draw: random.Random, count: int, head: float) -> int:
    """A rank r below `count`, with a chance of about 1 / (r + head)."""
    return min(int(head * ((count / head + 1) ** draw.random() - 1)), count - 1)


def write_table(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(","), *rows])
    return path


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
