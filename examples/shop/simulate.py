"""Writes log.csv, the simulated search log of an invented shop. No real person or shop is in it."""

import csv
import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

Row = tuple[datetime, str, str, str, str, str, str]

# An errand is a run of needs. A need is the ways that people ask for it, then the products that meet it, each
# list with the likeliest first. "iron", "mouse" and "filter" each belong to two errands.
ERRANDS = [
    [
        ("rain jacket|raincoat|waterproof jacket|waterproof coat|anorak", "A2 A1 A3"),
        ("rain boots|wellies|rubber boots|wellingtons", "B5 B6"),
        ("waterproof trousers|rain pants", "A10"),
    ],
    [
        ("winter coat|puffer jacket|parka|warm jacket", "A4 A5"),
        ("sweater|jumper|wool sweater|pullover", "A6 A7"),
        ("wool hat|beanie|winter hat", "A8 A9"),
        ("slippers|house shoes", "B7"),
    ],
    [("running shoes|trainers|sneakers|jogging shoes", "B1 B2"), ("running socks|sports socks", "B8")],
    [
        ("hiking boots|walking boots|trekking shoes", "B3 B4"),
        ("backpack|rucksack|hiking backpack|daypack", "C7 C8"),
        ("water filter|filter|water purifier", "C9"),
    ],
    [
        ("tent|camping tent|2 person tent|family tent", "C1 C2"),
        ("sleeping bag|down sleeping bag", "C3 C4"),
        ("flashlight|torch|led torch", "C5 C6"),
        ("camping stove|gas burner", "C10"),
    ],
    [
        ("frying pan|skillet|fry pan", "D2 D1"),
        ("cast iron pan|iron|cast iron|dutch oven", "D1 D3"),
        ("chef knife|kitchen knife", "D8"),
    ],
    [
        ("coffee maker|coffee machine|espresso machine", "D5 D4"),
        ("coffee grinder|coffee mill", "D7"),
        ("coffee filters|filter|filter papers", "D6"),
        ("kettle|electric kettle|water boiler", "D9"),
    ],
    [
        ("sofa|couch|corner sofa|settee", "E1 E2"),
        ("coffee table|living room table", "E3 E4"),
        ("rug|carpet|wool rug", "E5"),
        ("floor lamp|standing lamp", "E6"),
    ],
    [
        ("vacuum cleaner|vacuum|cordless vacuum", "E8"),
        ("ironing board", "E10"),
        ("iron|steam iron|clothes iron", "E9"),
        ("trash can|bin|rubbish bin|garbage can", "E7"),
    ],
    [("rodent repeller|pest control|get rid of mice", "E12 E11"), ("mouse trap|mouse|mousetrap", "E11")],
    [
        ("keyboard|mechanical keyboard", "F2"),
        ("mouse|wireless mouse|computer mouse", "F1"),
        ("monitor|computer screen|4k monitor", "F7"),
    ],
    [
        ("headphones|earphones|earbuds|noise cancelling headphones", "F3 F4"),
        ("phone charger|usb c charger|charger", "F5"),
        ("power bank|portable charger|battery pack", "F6"),
    ],
]
TYPOS = {
    "jacket": "jaket",
    "sweater": "sweter",
    "running": "runing",
    "backpack": "bakpack",
    "sleeping": "sleping",
    "coffee": "cofee",
    "espresso": "expresso",
    "vacuum": "vaccum",
    "keyboard": "keybord",
    "headphones": "hedphones",
    "wireless": "wirless",
    "iron": "iorn",
}
PRODUCTS = sorted({doc for errand in ERRANDS for _, docs in errand for doc in docs.split()})


def likely(rng: random.Random, choices: list[str]) -> str:
    """One of the choices, the earlier ones more often."""
    return rng.choices(choices, [1 / place for place in range(1, len(choices) + 1)])[0]


def searches(rng: random.Random, phrasings: list[str]) -> Iterator[str]:
    """What one person types for one need. Only the last search finds it."""
    query = likely(rng, phrasings)
    misspelt = " ".join(TYPOS.get(word, word) for word in query.split())
    if misspelt != query and rng.random() < 0.2:
        yield misspelt
        if rng.random() < 0.3:
            return
    yield query
    if query != phrasings[0] and rng.random() < 0.3:
        yield phrasings[0]


def session(rng: random.Random, user: str, time: datetime) -> Iterator[Row]:
    """One visit: a few needs of one errand."""
    errand = rng.choice(ERRANDS)
    for phrasings, wanted in rng.sample(errand, rng.choice([1, 1, 2, 2, min(3, len(errand))])):
        *failed, query = searches(rng, phrasings.split("|"))
        for attempt in failed:
            yield time, user, attempt, "", "", "", "search"
            time += timedelta(seconds=rng.randint(8, 40))
        yield time, user, query, "", "", "", "search"
        if rng.random() < 0.1:
            time += timedelta(seconds=rng.randint(4, 9))
            yield time, user, query, rng.choice(PRODUCTS), "1", str(rng.randint(1, 5)), "click"
        if rng.random() < 0.9:
            doc, dwell = likely(rng, wanted.split()), rng.randint(20, 150)
            time += timedelta(seconds=rng.randint(5, 20))
            event = rng.choices(["click", "cart", "purchase"], [7, 2, 1])[0]
            yield time, user, query, doc, str(2 + wanted.split().index(doc)), str(dwell), event
            time += timedelta(seconds=dwell)
        time += timedelta(seconds=rng.randint(8, 60))
    # People type private things into search boxes, and --min-users keeps them out of the model.
    if rng.random() < 0.01:
        yield time, user, f"order {rng.randint(10_000_000, 99_999_999)}", "", "", "", "search"


def main() -> None:
    rng = random.Random(1)
    rows: list[Row] = []
    for _ in range(1200):
        start = datetime(2026, 3, 1) + timedelta(seconds=rng.randrange(28 * 24 * 3600))
        rows.extend(session(rng, f"u{rng.randrange(600)}", start))
    with Path(__file__).with_name("log.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["time", "user", "query", "doc", "rank", "dwell", "event"])
        writer.writerows(sorted(rows))


if __name__ == "__main__":
    main()
