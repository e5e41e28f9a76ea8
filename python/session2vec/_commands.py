"""Turns Python's arguments into the command line's words, and runs them."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

from . import _native
from .errors import UsageError

Path = str | os.PathLike[str]


class Table(Protocol):
    """A pandas, Polars or Arrow table, or anything else that gives a stream of Arrow batches."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Source = Path | Table
Sources = Source | list[Source] | tuple[Source, ...]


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

        path, batches = self.path(f"{name}.parquet"), pyarrow.RecordBatchReader.from_stream(source)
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

    def flags(self, options: Mapping[str, object]) -> list[str]:
        """`min_users=5` as `--min-users=5`. True is a bare flag, a list repeats it, and a dict is `a=b,c=d`."""
        words = []
        for name, value in options.items():
            flag = "--" + name.replace("_", "-")
            for number, one in enumerate(value if isinstance(value, list | tuple) else [value]):
                if isinstance(one, Mapping):
                    words.append(f"{flag}={','.join(f'{key}={text}' for key, text in one.items())}")
                elif isinstance(one, os.PathLike) or hasattr(one, "__arrow_c_stream__"):
                    words.append(f"{flag}={self.file(one, f'{name}-{number}' if number else name)}")
                elif one is not None and one is not False:
                    words.append(flag if one is True else f"{flag}={one}")
        return words


@contextmanager
def scratch() -> Iterator[Scratch]:
    # Windows keeps a file that is still mapped.
    with tempfile.TemporaryDirectory(prefix="session2vec-", ignore_cleanup_errors=True) as folder:
        yield Scratch(folder)


def tell(text: str, quiet: bool) -> None:
    if not quiet:
        print(text, end="", file=sys.stderr, flush=True)


def run(
    command: list[str], flags: list[str], operands: list[str], quiet: bool, model: _native.Space | None = None
) -> Any:
    """Runs a command, and returns what it printed as JSON. `model` is the operand `-`."""
    printed = _native.call([*command, *flags, "--", *operands], lambda text: tell(text, quiet), model)
    return json.loads(printed) if printed else None


def at_least_one(name: str, number: int) -> int:
    if number < 1:
        raise UsageError(f"{name} must be 1 or more, not {number}")
    return number
