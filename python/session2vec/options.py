"""The keyword arguments, for type checkers and editors. A test holds them to the library's own structs of options."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

from ._keywords import Id, Path, Source

Kind = Literal["query", "doc", "site", "term", "user"]
FieldType = Literal["text", "keyword", "number", "date", "flag", "stock", "stored", "off"]
Variant = Literal["a", "b", "c"]


class Reading(TypedDict, total=False):
    """What cannot be told from the input itself."""

    columns: Mapping[str, str]
    events: Mapping[str, str]
    format: str
    encoding: str
    time_format: str
    query_param: str
    session_gap: str
    fields: str | Mapping[str, FieldType]


class Sessions(Reading, total=False):
    session_cosine: float | Literal["off"]
    catalog: Source
    text: Path | list[Path]


class Running(Reading, total=False):
    """What every run on a log takes."""

    labels: Source
    memory: str
    threads: int


class Keeping(Running, total=False):
    """What `train` and `update` both take."""

    checkpoint_every: str
    catalog_is: Literal["whole", "additions"]
    retain: int


class Updating(Keeping, total=False):
    force: bool


class Forgetting(TypedDict, total=False):
    user: Id | Iterable[Id]
    query: str | Iterable[str]
    doc: Id | Iterable[Id]
    memory: str
    threads: int


class Learning(Running, total=False):
    text: Path | list[Path]
    min_users: int
    tokenised: bool
    seed: int


class Training(Learning, Keeping, total=False):
    no_history: bool
    model: Literal["joint", "s2v", "s2v+", "query2vec", "cbow", "plsa"]
    phrases: Path
    user_profiles: bool
    session_cosine: float | Literal["off"]
    grams: str | Mapping[str, float]
    negative: int
    share_negatives: int
    hierarchical: bool
    dim: int
    epochs: int
    window: int
    min_count: int
    subsample: float
    learning_rate: float


class Comparing(Learning, total=False):
    judged_queries: Source
    judged_docs: Source
    judged_sites: Source
    questions: Path


class Insights(Reading, total=False):
    csv: Path
    review: Path
    add_rules: Path
    min_users: int
    memory: str
    threads: int


class Judging(Reading, total=False):
    to: Literal["csv", "quepid", "opensearch", "ranklib"]
    min_users: int
    memory: str
    threads: int


class Evaluating(Reading, total=False):
    variant: Variant
    log: Source | list[Source]
    topics: Path
    vectors_only: bool
    against: Path
    against_variant: Variant
    bm25: bool
    positives: bool
    run: Path


class Context(TypedDict, total=False):
    """What is known of the person asking."""

    after: str | Iterable[str]
    clicked: Id | Iterable[Id]
    user: Id


class Ranking(Context, total=False):
    variant: Variant
    vectors_only: bool
    explain: bool
    filter: str | Iterable[str]
    offset: int
    show: str | Iterable[str]


class Boosting(Context, total=False):
    engine: Literal["opensearch", "elasticsearch", "solr"]
    id_field: str


class Reranking(Context, total=False):
    order_weight: float
