"""A trained model, and the questions that it answers."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

from . import _native
from ._keywords import Id, Keywords, Path, Source, as_text, is_many, is_missing, keywords, listed, scratch, teller
from .errors import UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from typing_extensions import Unpack

    from .options import Boosting, Context, Evaluating, Kind, Ranking, Reranking, Variant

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
    confidence: float
    fields: dict[str, str | float | bool | list[str]]


class _Boosted(TypedDict):
    clause: dict[str, Any] | str | None


class Clauses(_Boosted, total=False):
    """What to add to your own query: `clause` beside it in `bool.should`, and any `rules` in `bool.must`."""

    rules: dict[str, Any] | str


class Reranked(TypedDict):
    """Where a document stood in your list, from 0, and its score from 0 to 1."""

    index: int
    relevance_score: float


def load(
    path: Path, *, rules: Path | None = None, exact: bool = False, index: bool = False, quiet: bool = False
) -> Space:
    """Opens a saved model. It is mapped, not read, so processes that open one file share its memory.

    Its answers obey the rules in the file `rules`, or else in `path` + ".rules.csv" if there is one.

    A large default model finds neighbours through the indexes in its file, unless it is to be `exact`. With `index`,
    any large kind that lacks one gets it now, in memory.
    """
    native = _native.Space.open(path, exact)
    if warning := native.read_rules(path, rules):
        teller(quiet)(f"{warning}\n")
    if index:
        native.index(teller(quiet))
    return Space(native, os.path.abspath(path), os.path.abspath(rules) if rules else None)


class Space:
    """A model, from `train` or `load`. Threads may share it, and it is pickled whole, but without its history.

    A question about one text gives its results, and one about many gives a list for each. Text that the model knows
    nothing about gets no results.
    """

    def __init__(self, native: _native.Space, opened_at: str | None = None, rules: str | None = None) -> None:
        self._native = native
        self._opened_at = opened_at
        self._rules = rules

    def __reduce__(self) -> tuple[Callable[[bytes, str], Space], tuple[bytes, str]]:
        return _from_bytes, (self._native.to_bytes(), self._native.rules(None))

    def __repr__(self) -> str:
        info = self.info()
        return f"<session2vec.Space: {info['model']}, {info['dim']} dimensions, {info['items']}>"

    def save(self, path: Path) -> None:
        """Writes the model, and its history as `path` + ".history". A file that is not a model is never replaced."""
        self._native.save(self._opened_at, path)

    def info(self, *, verify: bool = False, dimensions: bool = False) -> dict[str, Any]:
        """Its settings and counts."""
        return _parsed(self._native.info(keywords(verify=verify, dimensions=dimensions)))

    def keys(self, kind: Kind = "query") -> list[str]:
        """The text or id of every item of a kind, in sorted order."""
        return self._native.keys(kind)

    def rules(self, query: str | None = None) -> list[dict[str, Any]]:
        """The rules that it obeys, or those that bear on the first ten results of `query`."""
        rules: list[dict[str, Any]] = json.loads(self._native.rules(query))
        return rules

    @overload
    def search(self, query: str, k: int = 10, **options: Unpack[Ranking]) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def search(self, query: Iterable[str], k: int = 10, **options: Unpack[Ranking]) -> list[list[Hit]]: ...
    def search(self, query: str | Iterable[str], k: int = 10, **options: Unpack[Ranking]) -> Any:
        """Ranks documents."""
        return _ask(self._native.search, query, keywords(k=k, **options))

    @overload
    def boost(self, query: str, k: int = 50, **options: Unpack[Boosting]) -> Clauses: ...  # type: ignore[overload-overlap]
    @overload
    def boost(self, query: Iterable[str], k: int = 50, **options: Unpack[Boosting]) -> list[Clauses]: ...
    def boost(self, query: str | Iterable[str], k: int = 50, **options: Unpack[Boosting]) -> Any:
        """Brings the ranking into your own OpenSearch, Elasticsearch or Solr."""
        return _ask(self._native.boost, query, keywords(k=k, **options))

    @overload
    def similar(  # type: ignore[overload-overlap]
        self, text: Id, k: int = 10, *, kind: Kind = "query", to: Kind | None = None, **options: Unpack[Ranking]
    ) -> list[Hit]: ...
    @overload
    def similar(
        self,
        text: Iterable[Id],
        k: int = 10,
        *,
        kind: Kind = "query",
        to: Kind | None = None,
        **options: Unpack[Ranking],
    ) -> list[list[Hit]]: ...
    def similar(
        self,
        text: Id | Iterable[Id],
        k: int = 10,
        *,
        kind: Kind = "query",
        to: Kind | None = None,
        **options: Unpack[Ranking],
    ) -> Any:
        """Finds neighbours of the kind `to`, which is `kind` unless it is given."""
        return _ask(self._native.similar, text, keywords(k=k, kind=kind, to=to, **options), kind)

    @overload
    def complete(self, prefix: str, k: int = 10, **context: Unpack[Context]) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def complete(self, prefix: Iterable[str], k: int = 10, **context: Unpack[Context]) -> list[list[Hit]]: ...
    def complete(self, prefix: str | Iterable[str], k: int = 10, **context: Unpack[Context]) -> Any:
        """Finishes a query."""
        return _ask(self._native.complete, prefix, keywords(k=k, **context))

    @overload
    def correct(self, query: str) -> str | None: ...  # type: ignore[overload-overlap]
    @overload
    def correct(self, query: Iterable[str]) -> list[str | None]: ...
    def correct(self, query: str | Iterable[str]) -> Any:
        """What a query probably should have been, or `None` if it is best left alone."""
        return _ask(self._native.correct, query, keywords())

    @overload
    def related(self, query: str, k: int = 10, **context: Unpack[Context]) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def related(self, query: Iterable[str], k: int = 10, **context: Unpack[Context]) -> list[list[Hit]]: ...
    def related(self, query: str | Iterable[str], k: int = 10, **context: Unpack[Context]) -> Any:
        """Other searches to offer beside a query's results."""
        return _ask(self._native.related, query, keywords(k=k, **context))

    @overload
    def classify(self, query: str, k: int = 10) -> list[Hit]: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, query: Iterable[str], k: int = 10) -> list[list[Hit]]: ...
    def classify(self, query: str | Iterable[str], k: int = 10) -> Any:
        """Ranks collections."""
        return _ask(self._native.classify, query, keywords(k=k))

    def analogy(self, a: Id, b: Id, c: Id, k: int = 10, *, kind: Kind | None = None) -> list[Hit]:
        """What is to `c` as `b` is to `a`."""
        texts = [_text(one, kind) for one in (a, b, c)]
        hits: list[Hit] = json.loads(self._native.analogy(texts, keywords(k=k, kind=kind)))
        return hits

    def rerank(
        self,
        query: str,
        documents: Iterable[Id | Mapping[str, Any]],
        top_n: int | None = None,
        **options: Unpack[Reranking],
    ) -> list[Reranked]:
        """Orders your own documents, best first. Each is an id, a text, or a dict with `id`, `title` or `text`."""
        candidates = [_candidate(document) for document in listed(documents)]
        ranked: list[Reranked] = json.loads(self._native.rerank(query, candidates, keywords(top_n=top_n, **options)))
        return ranked

    def embed(
        self,
        text: Id | Iterable[Id],
        *,
        kind: Kind = "query",
        variant: Variant | None = None,
        fill_unknown: bool = False,
        dimensions: int | None = None,
    ) -> NDArray[np.float32]:
        """The vector of a text, or a row for each of many.

        It is all NaN where the model knows nothing, unless `fill_unknown` gives it a vector that is near to no other.
        """
        import numpy as np

        options = keywords(kind=kind, variant=variant, fill_unknown=fill_unknown, dimensions=dimensions)
        rows = np.concatenate([self._native.embed(texts, options) for texts in _batches(text, kind)])
        return rows if is_many(text) else rows.reshape(-1)

    def evaluate(
        self,
        task: Literal["similarity", "ranking", "sites", "analogy", "collections"],
        cases: Source,
        *,
        quiet: bool = False,
        **options: Unpack[Evaluating],
    ) -> dict[str, Any]:
        """Scores the model on judgments, on analogy questions or on labels."""
        with scratch() as files:
            path = files.file(cases, "cases")
            return _parsed(self._native.evaluate(task, path, files.keywords(**options), teller(quiet)))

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
            path = output or files.path("synonyms.txt")
            options = files.keywords(review=review, stop_words=stop_words)
            pairs: list[dict[str, Any]] = json.loads(self._native.synonyms(options, path, teller(quiet)))["results"]
            return pairs

    def export(
        self,
        output: Path,
        format: Literal[
            "word2vec",
            "word2vec-binary",
            "parquet",
            "projector",
            "opensearch",
            "pgvector",
            "opensearch-ranking",
            "solr-ranking",
        ],
        *,
        kind: Kind | list[Kind] | None = None,
        variant: Variant | None = None,
        name: str | None = None,
        fields: str | list[str] | None = None,
        id_field: str | None = None,
        quiet: bool = False,
    ) -> dict[str, Any]:
        """Writes the vectors or the ranking for another program, and says what was written and left out."""
        kinds = kind.split(",") if isinstance(kind, str) else kind
        fields = fields.split(",") if isinstance(fields, str) else fields
        options = keywords(kind=kinds, variant=variant, name=name, fields=fields, id_field=id_field)
        return _parsed(self._native.export(format, options, output, teller(quiet)))


def _from_bytes(model: bytes, rules: str = "[]") -> Space:
    return Space(_native.Space.from_bytes(model, rules))


def _parsed(result: str) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(result)
    return fields


def _text(value: object, kind: str | None) -> str:
    """A text to ask about. Where it is an id, it may be a number."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return ""
    if isinstance(value, numbers.Real) and str(kind).lower() in ("doc", "site", "brand", "user"):
        return as_text(value)
    raise TypeError(f"a text must be a str, not {type(value).__name__}; only a doc, site or user may be a number")


def _candidate(document: object) -> tuple[str | None, str]:
    """A document's id, if that is known, and its text. A string may be either."""
    if isinstance(document, Mapping):
        key = _text(document.get("id"), "doc")
        text = " ".join(document[field] for field in ("title", "text") if isinstance(document.get(field), str))
        if not key and not document.keys() & {"title", "text"}:
            raise UsageError(f"a document needs an id, a title or a text, and this has {list(document)}")
        return key or None, text
    return (None, document) if isinstance(document, str) else (_text(document, "doc"), "")


def _batches(text: object, kind: str) -> Iterator[list[str]]:
    texts = [_text(one, kind) for one in listed(text)]
    return (texts[first : first + BATCH] for first in range(0, max(len(texts), 1), BATCH))


def _ask(question: Callable[[list[str], Keywords], str], text: object, options: Keywords, kind: str = "query") -> Any:
    answers = [answer for texts in _batches(text, kind) for answer in json.loads(question(texts, options))]
    return answers if is_many(text) else answers[0]
