"""Turns a search log into one vector space of queries, documents, sites and terms.

space = session2vec.train("log.csv", catalog="catalog.csv")
space.search("rain jaket", k=5)
"""

from ._native import VERSION as __version__
from .errors import DataError, Error, MemoryLimitError, ModelError, UsageError
from .space import Clauses, Hit, Reranked, Space, load
from .training import compare, forget, insights, judgments, rollback, sessions, train, update

__all__ = [
    "Clauses",
    "DataError",
    "Error",
    "Hit",
    "MemoryLimitError",
    "ModelError",
    "Reranked",
    "Space",
    "UsageError",
    "__version__",
    "compare",
    "forget",
    "insights",
    "judgments",
    "load",
    "rollback",
    "sessions",
    "train",
    "update",
]
