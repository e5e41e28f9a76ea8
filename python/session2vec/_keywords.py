"""Turns Python's arguments into the text that the library's options are read from."""

import numbers
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

from .errors import UsageError

Path = str | os.PathLike[str]


class Table(Protocol):
    """A pandas, Polars or Arrow table, or anything else that gives a stream of Arrow batches."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = Path | Table
Sources = Source | list[Source] | tuple[Source, ...]
# A document's, site's or user's id. A number stands for its digits.
Id = str | int
# The text of each option's values.
Keywords = dict[str, list[str]]


class Scratch:
    """A temporary folder for tables, which the readers take as Parquet files."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def file(self, source: object, name: str) -> str:
        """The path of a source. Messages call a table by `name`."""
        if isinstance(source, str | os.PathLike):
            return os.fsdecode(source)
        if not hasattr(source, "__arrow_c_stream__"):
            raise TypeError(f"{name} must be a path or a pandas, Polars or Arrow table, not {type(source).__name__}")
        import pyarrow.parquet

        path = self.path(f"{name}.parquet")
        batches = pyarrow.RecordBatchReader.from_stream(source)
        with pyarrow.parquet.ParquetWriter(
            path, batches.schema, coerce_timestamps="us", allow_truncated_timestamps=True
        ) as writer:
            for batch in batches:
                writer.write_batch(batch)
        return path

    def files(self, sources: Sources | None, name: str) -> list[str]:
        if isinstance(sources, list | tuple):
            return [self.file(source, f"{name}-{number:06}") for number, source in enumerate(sources, 1)]
        return [] if sources is None else [self.file(sources, name)]

    def keywords(self, **options: object) -> Keywords:
        """A job's options, among which a table stands for a file."""

        def stored(value: object, name: str) -> object:
            if isinstance(value, list | tuple):
                return [stored(one, f"{name}-{number}") for number, one in enumerate(value, 1)]
            return self.file(value, name) if hasattr(value, "__arrow_c_stream__") else value

        return keywords(**{name: stored(value, name) for name, value in options.items()})


@contextmanager
def scratch() -> Iterator[Scratch]:
    # Windows keeps a file that is still mapped.
    with tempfile.TemporaryDirectory(prefix="session2vec-", ignore_cleanup_errors=True) as folder:
        yield Scratch(folder)


def keywords(**options: object) -> Keywords:
    """None and False leave an option out, and a list gives it many values."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return {name: [as_text(one) for one in _present(value)] for name, value in given.items()}


def _present(value: object) -> list[object]:
    if isinstance(value, Mapping) or not is_many(value):
        return [value]
    return [one for one in listed(value) if not is_missing(one)]


def listed(value: Any) -> list[Any]:
    """The values of a list or a column, or else the one value."""
    if not is_many(value):
        return [value]
    # An Arrow array gives scalars of its own when it is iterated.
    return value.to_pylist() if hasattr(value, "to_pylist") else list(value)


def is_many(value: object) -> bool:
    # The test for an iterable is slow, so the usual values do not reach it.
    return not isinstance(value, (str, bytes, int)) and isinstance(value, Iterable)


def is_missing(value: object) -> bool:
    """A data frame has None, NaN or pandas' NA where a value is missing."""
    return value is None or type(value).__name__ == "NAType" or value != value


def as_text(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{key}={text}" for key, text in value.items())
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    # A column of whole numbers with one missing holds floats.
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral) and float(value).is_integer():
        return f"{value:.0f}"
    return str(value)


def teller(quiet: bool) -> Callable[[str], None]:
    """What receives a job's audit and progress."""

    def tell(text: str) -> None:
        if not quiet:
            print(text, end="", file=sys.stderr, flush=True)

    return tell


def at_least_one(name: str, number: int) -> int:
    if number < 1:
        raise UsageError(f"{name} must be 1 or more, not {number}")
    return number
