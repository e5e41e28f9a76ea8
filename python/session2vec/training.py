"""From logs to a model. Keyword arguments are the command line's flags, with `_` for `-`."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _native
from ._keywords import Path, Source, Sources, keywords, scratch, teller
from ._output import opened, saved
from .space import Space

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .options import Comparing, Forgetting, Insights, Judging, Sessions, Training, Updating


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
        given = files.keywords(logs=files.files(log, "log"), catalog=catalog, **options)
        return saved(output, lambda path: _native.train(given, path, teller(quiet)))[0]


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
        old = files.path("old.s2v") if isinstance(model, Space) else model
        if isinstance(model, Space):
            model.save(old)
        given = files.keywords(logs=files.files(log, "log"), catalog=catalog, **options)
        rules = model._rules if isinstance(model, Space) else None
        space, report = saved(output, lambda path: _native.update(old, given, path, teller(quiet)), rules)
        return space, json.loads(report)


def rollback(model: Path) -> Space:
    """Puts back the model and the history that the last `update` of this path replaced, and returns it."""
    _native.rollback(model)
    return opened(model)


def forget(model: Path, *, quiet: bool = False, **options: Unpack[Forgetting]) -> tuple[Space, dict[str, Any]]:
    """Erases people, queries and documents from a saved model and its history, in place. Returns it, and a report."""
    report = _native.forget(model, keywords(**options), teller(quiet))
    return opened(model), json.loads(report)


def _reported(
    job: Callable[..., str], log: Sources, output: Path | None, quiet: bool, **options: object
) -> dict[str, Any]:
    """The result of a job that writes an HTML report, which is kept only if there is an `output`."""
    with scratch() as files:
        given = files.keywords(logs=files.files(log, "log"), **options)
        result: dict[str, Any] = json.loads(job(given, output or files.path("report.html"), teller(quiet)))
        return result


def compare(
    log: Sources,
    *,
    catalog: Source | None = None,
    output: Path | None = None,
    quiet: bool = False,
    **options: Unpack[Comparing],
) -> dict[str, Any]:
    """Scores every model and baseline on the log's own held-out searches. With `output`, writes the HTML report."""
    return _reported(_native.compare, log, output, quiet, catalog=catalog, **options)


def insights(
    log: Sources,
    *,
    catalog: Source | None = None,
    output: Path | None = None,
    quiet: bool = False,
    **options: Unpack[Insights],
) -> dict[str, Any]:
    """Finds the searches that fail, with their likely causes and cures. With `output`, writes the HTML report."""
    return _reported(_native.insights, log, output, quiet, catalog=catalog, **options)


def judgments(
    log: Sources, output: Path, *, catalog: Source | None = None, quiet: bool = False, **options: Unpack[Judging]
) -> dict[str, Any]:
    """Writes how good each document is for each query, by its clicks. Returns what `judgments --json` prints."""
    with scratch() as files:
        given = files.keywords(logs=files.files(log, "log"), catalog=catalog, **options)
        summary: dict[str, Any] = json.loads(_native.judgments(given, output, teller(quiet)))
        return summary


def sessions(
    log: Sources, *, quiet: bool = False, **options: Unpack[Sessions]
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """What a log is read as: every session once it is cleaned, and the audit of what was used and dropped."""
    with scratch() as files:
        lines, audit = _native.sessions(files.keywords(logs=files.files(log, "log"), **options), teller(quiet))
        return [json.loads(line) for line in lines], json.loads(audit)
