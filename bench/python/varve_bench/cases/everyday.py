import json
import resource
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from varve_bench.arrow_files import load_rows, save_rows
from varve_bench.datasets import writer_properties
from varve_bench.side import Run, peak_bytes

field = pc.field


def columns_of(run: Run) -> list[str] | None:
    return run.params["columns"].split(", ") if "columns" in run.params else None


def filter_scan(run: Run) -> None:
    with run.clock():
        rows = DeltaTable(run.inputs["table"]).scan(columns_of(run), run.params["where"]).read_all()
    save_rows(rows, run.folder / "rows.arrow")


def filter_query(run: Run) -> None:
    query = f"SELECT {run.params.get('columns', '*')} FROM t WHERE {run.params['where']}"
    with run.clock():
        rows = QueryBuilder().register("t", DeltaTable(run.inputs["table"])).execute(query).read_all()
    save_rows(rows, run.folder / "rows.arrow")


def filter_pyarrow(run: Run) -> None:
    """pyarrow takes no SQL, so each filter is written again here."""
    shipped, discount = field("l_shipdate"), field("l_discount")
    net = field("l_extendedprice") * (pc.scalar(Decimal(1)) - discount)
    condition = {
        "range": (shipped >= date(1994, 1, 1))
        & (shipped < date(1995, 1, 1))
        & (discount >= Decimal("0.05"))
        & (discount <= Decimal("0.07"))
        & (field("l_quantity") < Decimal(24)),
        "like": pc.match_like(field("l_comment"), "%special%requests%"),
        "in": field("l_partkey").isin(json.loads(run.params["keys"])),
        "computed": (net > Decimal(80000)) & (pc.utf8_lower(field("l_shipmode")) == "rail"),
    }[run.params["filter"]]
    with run.clock():
        rows = DeltaTable(run.inputs["table"]).to_pyarrow_dataset().to_table(columns_of(run), filter=condition)
    save_rows(rows, run.folder / "rows.arrow")


def changes(run: Run) -> None:
    with run.clock():
        table = DeltaTable(run.inputs["table"])
        rows = table.load_cdf(starting_version=table.version()).read_all()
    save_rows(pa.table(rows).drop_columns(["_commit_version", "_commit_timestamp"]), run.folder / "rows.arrow")


def query(run: Run) -> None:
    engine = QueryBuilder()
    engine.execute("SELECT 1").read_all()
    with run.clock():
        engine.register("t", DeltaTable(run.inputs["table"])).register("o", DeltaTable(run.inputs["orders_table"]))
        rows = engine.execute(run.params["query"]).read_all()
    save_rows(rows, run.folder / "rows.arrow")


def write(run: Run) -> None:
    rows = load_rows(run.inputs["source"])
    partition_by = json.loads(run.params["partitionBy"]) or None
    with run.clock():
        write_deltalake(run.folder, rows, partition_by=partition_by, writer_properties=writer_properties())


def objects_in(run: Run) -> None:
    source = load_rows(run.inputs["source"])
    rows = source.to_pylist()
    with run.clock():
        write_deltalake(run.folder, pa.Table.from_pylist(rows, source.schema), writer_properties=writer_properties())


def objects_out(run: Run) -> None:
    with run.clock():
        table = pa.table(DeltaTable(run.inputs["table"]).scan().read_all())
        rows = table.to_pylist()
    save_rows(pa.Table.from_pylist(rows, table.schema), run.folder / "rows.arrow")


def update(run: Run) -> None:
    changes = json.loads(run.params["set"])
    with run.clock():
        DeltaTable(run.folder).update(changes, predicate=run.params["where"], writer_properties=writer_properties())


IMPORT_CSV = """
import os, sys
from deltalake import WriterProperties, write_deltalake
from pyarrow import csv
write_deltalake(sys.argv[1], csv.read_csv(sys.argv[2]), writer_properties=WriterProperties(compression="SNAPPY"))
os._exit(0)
"""


def import_csv(run: Run) -> None:
    with run.clock():
        subprocess.run([sys.executable, "-c", IMPORT_CSV, run.folder, run.inputs["csv"] / "rows.csv"], check=True)
    run.figures["peakBytes"] = peak_bytes(resource.RUSAGE_CHILDREN)
