"""Copies a CSV of curves to Parquet, a block at a time. Needs the `parquet` extra."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow
import pyarrow.csv
import pyarrow.parquet

from ..realtime.table import Table


def write_parquet(csv: Path, aus: Sequence[str], path: Path) -> None:
    types = {
        name: pyarrow.float64() if places else pyarrow.int64()
        for name, places in Table(aus, live=False).decimals.items()
    }
    options = pyarrow.csv.ConvertOptions(column_types=types | {"status": pyarrow.string()})
    # Opened here, since Arrow would take some paths for URLs.
    with csv.open("rb") as text, path.open("wb") as file:
        blocks = pyarrow.csv.open_csv(
            text, pyarrow.csv.ReadOptions(use_threads=False), convert_options=options
        )
        with pyarrow.parquet.ParquetWriter(file, blocks.schema, write_page_checksum=True) as writer:
            for block in blocks:
                writer.write_batch(block)
