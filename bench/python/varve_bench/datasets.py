"""Makers of data sets, named by `src/datasets.ts`. Each fills an empty folder. Varve has no part in any of them."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, WriterProperties, write_deltalake

from varve_bench.arrow_files import load_rows, save_rows, stream_rows
from varve_bench.shapes import SHAPES, Options, events

CHUNK_ROWS = 250_000
ZSTD_LEVEL = 3


def writer_properties(codec: str = "snappy") -> WriterProperties:
    if codec == "zstd":
        return WriterProperties(compression="ZSTD", compression_level=ZSTD_LEVEL)
    return WriterProperties(compression="SNAPPY")


def rows(folder: Path, options: Options) -> None:
    for start in range(0, options["count"], CHUNK_ROWS):
        chunk = SHAPES[options["shape"]](start, min(start + CHUNK_ROWS, options["count"]), options)
        save_rows(chunk, folder / f"{start:012}.arrow")


def equal_parts(source: Path, parts: int) -> Iterator[pa.Table]:
    total = sum(batch.num_rows for batch in stream_rows(source))
    reader = stream_rows(source)
    held = reader.schema.empty_table()
    for part in range(parts):
        wanted = total * (part + 1) // parts - total * part // parts
        while held.num_rows < wanted:
            held = pa.concat_tables([held, pa.table(reader.read_next_batch())])
        yield held.slice(0, wanted)
        held = held.slice(wanted)


def table(folder: Path, options: Options) -> None:
    source = Path(options["rows"])
    target = DeltaTable.create(folder, stream_rows(source).schema)
    properties = writer_properties(options["codec"])
    for part in equal_parts(source, options["files"]):
        write_deltalake(target, part, mode="append", target_file_size=1 << 40, writer_properties=properties)
    if options["deletionVectors"]:
        protocol = {
            "minReaderVersion": 3,
            "minWriterVersion": 7,
            "readerFeatures": ["deletionVectors"],
            "writerFeatures": ["appendOnly", "invariants", "deletionVectors"],
        }
        first = (json.loads(line) for line in commit_path(folder, 0).read_text().splitlines())
        metadata = next(action["metaData"] for action in first if "metaData" in action)
        metadata["configuration"]["delta.enableDeletionVectors"] = "true"
        commit(folder, target.version() + 1, iter([{"protocol": protocol}, {"metaData": metadata}]))


def commit_path(folder: Path, version: int) -> Path:
    return folder / "_delta_log" / f"{version:020}.json"


def commit(folder: Path, version: int, actions: Iterator[dict[str, Any]]) -> None:
    with commit_path(folder, version).open("x") as log:
        log.writelines(f"{json.dumps(action)}\n" for action in actions)


def add_actions(source: Path) -> Iterator[dict[str, Any]]:
    for number, file in enumerate(chain.from_iterable(batch.to_pylist() for batch in stream_rows(source))):
        low, high = number * 1000, number * 1000 + 999
        stats = {
            "numRecords": 1000,
            "minValues": {"id": low, "value": low / 8},
            "maxValues": {"id": high, "value": high / 8},
            "nullCount": {"id": 0, "value": 0},
        }
        yield {
            "add": {
                "path": file["path"],
                "partitionValues": {"part": str(file["part"])},
                "size": 10_000 + number % 997,
                "modificationTime": 1_700_000_000_000 + number,
                "dataChange": True,
                "stats": json.dumps(stats, separators=(",", ":")),
            }
        }


def big_log(folder: Path, options: Options) -> None:
    """A log with no data files: a checkpoint at version 1 with every file but one, which version 2 adds."""
    configuration = {"delta.checkpointInterval": "10"}
    DeltaTable.create(folder, events(0, 0, {}).schema, partition_by="part", configuration=configuration)
    actions = add_actions(Path(options["files"]))
    late = next(actions)
    commit(folder, 1, actions)
    DeltaTable(folder).create_checkpoint()
    for version in [0, 1]:
        commit_path(folder, version).unlink()
    commit(folder, 2, iter([late]))


def parquet_file(folder: Path, options: Options) -> None:
    pq.write_table(load_rows(Path(options["rows"])), folder / "data.parquet", row_group_size=CHUNK_ROWS)
