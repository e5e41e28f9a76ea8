"""Trains on a Spark DataFrame, and embeds a column of one. Every executor needs this package installed."""

from .embedding import embed
from .training import train

__all__ = ["embed", "train"]
