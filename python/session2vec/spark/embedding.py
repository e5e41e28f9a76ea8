"""The vectors of a DataFrame's column."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow
from pyspark.sql import DataFrame
from pyspark.sql.types import ArrayType, FloatType, StructField, StructType

from ..errors import UsageError
from ..options import Kind, Variant
from ..space import Space
from ._rows import numbered


def embed(
    space: Space,
    table: DataFrame,
    column: str,
    *,
    output: str = "vector",
    kind: Kind = "query",
    variant: Variant | None = None,
) -> DataFrame:
    """`table` with the vector of each text of `column` in a new column, which is null where the model knows nothing."""
    if output in table.columns or column not in table.columns:
        raise UsageError(f"the table must have a column {column!r} and none called {output!r}; it has {table.columns}")
    space.embed("", kind=kind, variant=variant)  # A wrong call fails here, not in every task.
    shared = table.sparkSession.sparkContext.broadcast(space)
    place = table.columns.index(column)

    def add_vectors(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        for batch in batches:
            rows = shared.value.embed(batch.column(place).cast(pyarrow.string()), kind=kind, variant=variant)
            starts = np.arange(0, rows.size + 1, rows.shape[1], dtype=np.int32)
            yield batch.append_column(
                "vector", pyarrow.ListArray.from_arrays(starts, rows.ravel(), mask=pyarrow.array(np.isnan(rows[:, 0])))
            )

    renamed = numbered(table)
    schema = StructType([*renamed.schema, StructField("vector", ArrayType(FloatType()))])
    return renamed.mapInArrow(add_vectors, schema).toDF(*table.columns, output)
