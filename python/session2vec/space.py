"""A trained model, and the questions that it answers."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from . import _native
from ._commands import Path, Source, at_least_one, run, scratch

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .options import Context, Evaluating, Kind, Ranking, Variant

# Ctrl-C is looked for between batches.
BATCH = 1024


class _Scored(TypedDict):
    key: str
    kind: str
    score: float


class Hit(_Scored, total=False):
    """One result, as in the command line's JSON."""

    title: str
    parts: dict[str, float]


def load(path: Path) -> Space:
    """Opens a saved model. It is mapped, not read, so processes that open one file share its memory."""
    return Space(_native.Space.open(path))


class Space:
    """A model, from `train` or `load`. Threads may share it, and it is pickled whole.

    A question about one text gives its results, and one about many gives a list for each. Text that the model knows
    nothing about gets no results.
    """

    def __init__(self, native: _native.Space) -> None:
        self._native = native

    def __reduce__(self) -> tuple[Callable[[bytes], Space], tuple[bytes]]:
        return _from_bytes, (self._native.to_bytes(),)

    def __repr__(self) -> str:
        info = self.info()
        return f"<session2vec.Space: {info['model']}, {info['dim']} dimensions, {info['items']}>"

    def save(self, path: Path) -> None:
        """Writes the model whole or not at all. A file that is not a model is never replaced."""
        self._native.save(path)

    def info(self, *, verify: bool = False, dimensions: bool = False) -> dict[str, Any]:
        """Its settings and counts."""
        return self._run(["info"], {"verify": verify, "dimensions": dimensions}, quiet=True)

    @overload
    def search(self, query: str, k: int = 10, **options: Unpack[Ranking]) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, query: Iterable[str], k: int = 10, **options: Unpack[Ranking]) -> list[list[Hit]]: ...
    def search(self, query: str | Iterable[str], k: int = 10, **options: Unpack[Ranking]) -> Any:
        """Ranks documents."""
        return self.similar(query, k, to="doc", **options)

    @overload
    def similar(  # type: ignore[overload-overlap]
        self, text: str, k: int = 10, *, kind: Kind = "query", to: Kind | None = None, **options: Unpack[Ranking]
    ) -> list[Hit]: ...
    @overload
    def similar(
        self,
        text: Iterable[str],
        k: int = 10,
        *,
        kind: Kind = "query",
        to: Kind | None = None,
        **options: Unpack[Ranking],
    ) -> list[list[Hit]]: ...
    def similar(
        self,
        text: str | Iterable[str],
        k: int = 10,
        *,
        kind: Kind = "query",
        to: Kind | None = None,
        **options: Unpack[Ranking],
    ) -> Any:
        """Finds neighbours of the kind `to`, which is `kind` unless it is given."""
        kinds = (kind, to or kind, options.pop("variant", None))
        ranking = (at_least_one("k", k), options.pop("vectors_only", False), options.pop("explain", False))
        before = _before(**options)  # type: ignore[misc]
        return _each(text, lambda texts: self._native.answer(texts, kinds, ranking, before))

    @overload
    def complete(self, prefix: str, k: int = 10, **context: Unpack[Context]) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def complete(self, prefix: Iterable[str], k: int = 10, **context: Unpack[Context]) -> list[list[Hit]]: ...
    def complete(self, prefix: str | Iterable[str], k: int = 10, **context: Unpack[Context]) -> Any:
        """Finishes a query."""
        before = _before(**context)
        return _each(prefix, lambda prefixes: self._native.complete(prefixes, at_least_one("k", k), before))

    @overload
    def classify(self, query: str, k: int = 10) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, query: Iterable[str], k: int = 10) -> list[list[Hit]]: ...
    def classify(self, query: str | Iterable[str], k: int = 10) -> Any:
        """Ranks collections."""
        return _each(query, lambda queries: self._native.classify(queries, at_least_one("k", k)))

    def analogy(self, a: str, b: str, c: str, k: int = 10, *, kind: Kind | None = None) -> list[Hit]:
        """What is to `c` as `b` is to `a`."""
        hits: list[Hit] = json.loads(self._native.analogy([a, b, c], kind, at_least_one("k", k)))
        return hits

    def embed(
        self, text: str | Iterable[str], *, kind: Kind = "query", variant: Variant | None = None
    ) -> NDArray[np.float32]:
        """The vector of a text, or a row for each of many. It is all NaN where the model knows nothing."""
        import numpy as np

        rows = np.concatenate([self._native.embed(texts, kind, variant) for texts in _batches(text)])
        return rows.reshape(-1) if isinstance(text, str) else rows

    def evaluate(
        self,
        task: Literal["similarity", "ranking", "sites", "analogy", "collections"],
        cases: Source,
        *,
        quiet: bool = False,
        **options: Unpack[Evaluating],
    ) -> dict[str, Any]:
        """Scores the model on judgments, on analogy questions or on labels."""
        flag = {"analogy": "questions", "collections": "labels"}.get(task, "judged")
        return self._run(["eval", task], {flag: cases, **options}, quiet)

    def synonyms(
        self,
        output: Path | None = None,
        *,
        review: Path | None = None,
        stop_words: Path | None = None,
        quiet: bool = False,
    ) -> list[dict[str, Any]]:
        """Spellings and equivalents, with their evidence. With `output`, writes them as a search engine's rules."""
        with scratch() as files:
            options = {"output": output or files.path("synonyms.txt"), "review": review, "stop_words": stop_words}
            pairs: list[dict[str, Any]] = self._run(["synonyms"], options, quiet)["results"]
            return pairs

    def export(
        self,
        output: Path,
        format: Literal["word2vec", "word2vec-binary", "parquet", "projector", "opensearch", "pgvector"],
        *,
        kind: Kind | list[Kind] | None = None,
        variant: Variant | None = None,
        name: str | None = None,
        quiet: bool = False,
    ) -> dict[str, Any]:
        """Writes the vectors for another program, and says what was written and left out."""
        options = {"output": output, "format": format, "kind": kind, "variant": variant, "name": name}
        return self._run(["export"], options, quiet)

    def _run(self, command: list[str], options: Mapping[str, object], quiet: bool) -> dict[str, Any]:
        with scratch() as files:
            printed: dict[str, Any] = run(command, files.flags({**options, "json": True}), ["-"], quiet, self._native)
            return printed


def _from_bytes(model: bytes) -> Space:
    return Space(_native.Space.from_bytes(model))


def _before(
    after: str | Iterable[str] = (), clicked: str | Iterable[str] = (), user: str | None = None
) -> tuple[list[str], list[str], str | None]:
    return _listed(after), _listed(clicked), user


def _listed(text: str | Iterable[str]) -> list[str]:
    if isinstance(text, str):
        return [text]
    # An Arrow array gives scalars of its own when it is iterated.
    return text.to_pylist() if hasattr(text, "to_pylist") else list(text)


def _batches(text: str | Iterable[str]) -> Iterator[list[str]]:
    # A data frame has None or NaN where a text is missing.
    texts = ["" if one is None or one != one else one for one in _listed(text)]
    return (texts[first : first + BATCH] for first in range(0, max(len(texts), 1), BATCH))


def _each(text: str | Iterable[str], ask: Callable[[list[str]], str]) -> Any:
    answers = [answer for texts in _batches(text) for answer in json.loads(ask(texts))]
    return answers[0] if isinstance(text, str) else answers
