"""Rows cross between processes as a folder of Arrow IPC streams."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa


def save_rows(rows: Any, path: Path) -> None:
    table = pa.table(rows)
    with pa.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table)


def stream_rows(folder: Path) -> pa.RecordBatchReader:
    paths = [str(path) for path in sorted(folder.glob("*.arrow"))]

    def batches() -> Iterator[pa.RecordBatch]:
        for path in paths:
            yield from pa.ipc.open_stream(pa.OSFile(path))

    return pa.RecordBatchReader.from_batches(pa.ipc.open_stream(pa.OSFile(paths[0])).schema, batches())


def load_rows(folder: Path) -> pa.Table:
    return stream_rows(folder).read_all()
