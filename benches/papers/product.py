"""Runs the command, and keeps what it has worked out, so that experiments share models and a second run is quick."""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet
from numpy.typing import NDArray

Argument = str | int | float | Path
Vectors = NDArray[np.float64]


class Failure(Exception):
    """The command failed, or an experiment lacks its data."""


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Product:
    """`binary`, with a `folder` for its models and answers. It uses one thread, so every figure repeats."""

    binary: Path
    folder: Path

    def run(self, *arguments: Argument, stdin: str = "", ablation: str = "") -> str:
        environment = os.environ | {"SESSION2VEC_ABLATION": ablation, "RAYON_NUM_THREADS": "1"}
        command = [str(self.binary), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=environment)
        if done.returncode:
            raise Failure(f"session2vec {arguments[0]} failed: {done.stderr.strip()[-400:]}")
        return done.stdout

    def train(self, model: str, *arguments: Argument, ablation: str = "") -> Path:
        """`ablation` is one of those in crates/papers/src/ablation.rs."""
        path = self._kept([model, *arguments, ablation], ".s2v")
        if not path.exists():
            public = ["--min-users", "1", "--no-history"]
            self.run("train", *arguments, "--model", model, *public, "--threads", 1, "-o", path, ablation=ablation)
        if ablation and digest(path) == digest(self.train(model, *arguments)):
            raise Failure(f"{ablation} changed nothing; it needs a build with the feature `ablations`")
        return path

    def json(self, *arguments: Argument) -> Any:
        path = self._kept(arguments, ".json")
        if not path.exists():
            path.write_text(self.run(*arguments, "--json"), encoding="utf-8")
        return json.loads(path.read_text(encoding="utf-8"))

    def score(self, task: str, model: Path, judged: Path, *flags: Argument) -> Any:
        return self.json("eval", task, model, "--judged", judged, *flags)

    def frequent(self, model: Path, kind: str, most: int, or_count: float = np.inf) -> tuple[list[str], Vectors]:
        """The `most` frequent items, and all that occur as often or `or_count` times, with their own vectors."""
        path = self.folder / "vectors.parquet"
        self.run("export", model, "--format", "parquet", "--kind", kind, "--variant", "a", "-o", path)
        table = pyarrow.parquet.read_table(path).sort_by([("count", "descending"), ("key", "ascending")])
        counts = table["count"].to_numpy()
        table = table.filter(counts >= min(counts[:most][-1], or_count))
        return table["key"].to_pylist(), np.array(table["vector"].to_pylist())

    def directions(self, model: Path, texts: Sequence[str], *flags: Argument) -> Vectors:
        """A unit vector for each text, or zeros where it has none."""
        lines = self.run("embed", model, "--input", "-", "--json", *flags, stdin="".join(f"{t}\n" for t in texts))
        zeros = [0.0] * self.json("info", model)["dim"]
        vectors = np.array([json.loads(line)["vector"] or zeros for line in lines.split("\n") if line])
        unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return unit

    def _kept(self, arguments: Sequence[Argument], suffix: str) -> Path:
        """Where the result of these arguments is kept. It follows the contents of the binary and of each input."""
        names = [self._name(argument) for argument in (self.binary, *arguments)]
        return self.folder / (hashlib.sha256(json.dumps(names).encode()).hexdigest()[:20] + suffix)

    @staticmethod
    def _name(argument: Argument) -> str:
        if not isinstance(argument, Path):
            return str(argument)
        # A model's own name already says what it was made from.
        return argument.name if argument.suffix == ".s2v" else digest(argument)
