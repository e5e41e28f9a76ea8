"""From logs to a model. Keyword arguments are the command line's flags, with `_` for `-`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._commands import Path, Source, Sources, run, scratch
from .space import Space, load

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .options import Comparing, Training, Updating


def train(
    log: Sources | None = None,
    *,
    catalog: Source | None = None,
    output: Path | None = None,
    quiet: bool = False,
    **options: Unpack[Training],
) -> Space:
    """Learns a model from a log: a path, a table, or a list of them.

    With `output` it is saved there, and a long run that is stopped can be resumed. The audit and the progress go to
    standard error, unless `quiet`.
    """
    with scratch() as files:
        path = output or files.path("model.s2v")
        run(["train"], files.flags({"catalog": catalog, "output": path, **options}), files.files(log, "log"), quiet)
        return load(path)


def update(
    model: Space | Path,
    log: Sources | None = None,
    *,
    catalog: Source | None = None,
    output: Path | None = None,
    quiet: bool = False,
    **options: Unpack[Updating],
) -> tuple[Space, dict[str, Any]]:
    """Folds new days of log and new documents into a default model. Returns it, and a report with the drift."""
    with scratch() as files:
        old, path = (
            files.path("old.s2v") if isinstance(model, Space) else os.fspath(model),
            output or files.path("model.s2v"),
        )
        if isinstance(model, Space):
            model.save(old)
        flags = files.flags({"catalog": catalog, "output": path, "json": True, **options})
        report = run(["update"], flags, [old, *files.files(log, "log")], quiet)
        return load(path), report


def compare(
    log: Sources,
    *,
    catalog: Source | None = None,
    output: Path | None = None,
    quiet: bool = False,
    **options: Unpack[Comparing],
) -> dict[str, Any]:
    """Scores every model and baseline on the log's own held-out searches. With `output`, writes the HTML report."""
    with scratch() as files:
        flags = files.flags(
            {"catalog": catalog, "output": output or files.path("report.html"), "json": True, **options}
        )
        figures: dict[str, Any] = run(["compare"], flags, files.files(log, "log"), quiet)
        return figures
