"""Writes the simulated shop as a site might export it, for the tutorial: `python3 export.py FOLDER`.

There is a file for each day, with the site's own column names, a robot, and rows that two files share.
"""

import csv
import shutil
import sys
from itertools import groupby
from pathlib import Path

SHOP = Path(__file__).parent
HEADER = ["timestamp", "shopper", "search_term", "article", "position", "dwell", "event", "user_agent"]
OVERLAP = 5


def main(folder: Path) -> None:
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    shutil.copy(SHOP / "catalog.csv", folder)
    with (SHOP / "log.csv").open(encoding="utf-8", newline="") as log:
        _, *rows = csv.reader(log)
    days = {day: [[*row, "Mozilla/5.0"] for row in group] for day, group in groupby(rows, lambda row: row[0][:10])}
    repeated: list[list[str]] = []
    for day, events in days.items():
        robot = [[f"{day} 0{hour}:00:00", "", "sofa", "", "", "", "search", "Googlebot/2.1"] for hour in range(4)]
        path = folder / ("today.csv" if day == max(days) else f"logs/{day}.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=";").writerows([HEADER, *repeated, *robot, *events])
        repeated = events[-OVERLAP:]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: export.py FOLDER")
    main(Path(sys.argv[1]))
