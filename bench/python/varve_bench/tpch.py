"""Makers of the everyday data sets, from TPC-H. Each fills an empty folder."""

import hashlib
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from deltalake import DeltaTable, write_deltalake

from varve_bench.arrow_files import load_rows, save_rows, stream_rows
from varve_bench.datasets import CHUNK_ROWS, table, writer_properties
from varve_bench.shapes import Options


def save_chunks(rows: pa.Table, folder: Path) -> None:
    for start in range(0, rows.num_rows, CHUNK_ROWS):
        save_rows(rows.slice(start, CHUNK_ROWS).combine_chunks(), folder / f"{start:012}.arrow")


def generate(folder: Path, options: Options) -> None:
    program = Path(sys.executable).with_name("tpchgen-cli")
    flags = [f"--scale-factor={options['scale']}", f"--tables={options['table']}", f"--output-dir={folder}"]
    subprocess.run([program, "parquet", *flags], check=True, capture_output=True)
    path = folder / f"{options['table']}.parquet"
    rows = pq.read_table(path)
    path.unlink()
    plain = [(field.name, pa.string() if field.type == pa.string_view() else field.type) for field in rows.schema]
    save_chunks(rows.cast(pa.schema(plain)), folder)


def reshape(folder: Path, options: Options) -> None:
    """Takes the first `count` rows. `month` adds the month of shipping, `key` a text key, and `partitions` shuffles
    the rows and adds a column with that many values. `upserts` keeps that share of the rows, and half get new keys."""
    rows = load_rows(Path(options["rows"])).slice(0, options.get("count"))
    random = np.random.default_rng(7)
    if options.get("month"):
        rows = rows.append_column("month", pc.strftime(rows["l_shipdate"], "%Y-%m"))
    if "partitions" in options:
        rows = rows.take(random.permutation(rows.num_rows))
        rows = rows.append_column("part", pa.array(random.integers(0, options["partitions"], rows.num_rows, np.int32)))
    numbers = np.arange(rows.num_rows)
    if "upserts" in options:
        numbers = np.sort(random.choice(numbers, max(2, int(len(numbers) * options["upserts"])), replace=False))
        taken = rows.take(numbers)
        numbers[1::2] += rows.num_rows
        rows = taken.set_column(taken.num_columns - 1, "l_comment", pc.utf8_upper(taken["l_comment"]))
    if options.get("key"):
        rows = rows.append_column("key", pa.array(hashlib.md5(b"%d" % number).hexdigest() for number in numbers))
    save_chunks(rows, folder)


def partitioned(folder: Path, options: Options) -> None:
    rows = stream_rows(Path(options["rows"]))
    write_deltalake(folder, rows, partition_by=options["by"], writer_properties=writer_properties())


def updated(folder: Path, options: Options) -> None:
    """A table with the change feed, whose last commit adds one to the quantity of the rows `where`."""
    table(folder, {**options, "codec": "snappy", "deletionVectors": False})
    DeltaTable(folder).alter.set_table_properties({"delta.enableChangeDataFeed": "true"})
    changes = {"l_quantity": "l_quantity + 1"}
    DeltaTable(folder).update(changes, predicate=options["where"], writer_properties=writer_properties())


def csv(folder: Path, options: Options) -> None:
    duckdb.from_arrow(load_rows(Path(options["rows"]))).write_csv(str(folder / "rows.csv"))
