import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from varve_bench.arrow_files import load_rows, save_rows
from varve_bench.cases.appends import ROWS_PER_APPEND
from varve_bench.side import Run


def remote_table(run: Run) -> DeltaTable:
    return DeltaTable(run.remote["location"], storage_options=run.remote["variables"])


def open_table(run: Run) -> None:
    with run.clock():
        version = remote_table(run).version()
    save_rows(pa.table({"version": [version]}), run.folder / "rows.arrow")


def lookup(run: Run) -> None:
    with run.clock():
        rows = remote_table(run).scan(predicate=f"id = {run.params['id']}").read_all()
    save_rows(rows, run.folder / "rows.arrow")


def append_all(run: Run) -> None:
    rows = load_rows(run.inputs["extra"])
    with run.clock():
        table = remote_table(run)
        for start in range(0, rows.num_rows, ROWS_PER_APPEND):
            write_deltalake(table, rows.slice(start, ROWS_PER_APPEND), mode="append")


def scan(run: Run) -> None:
    with run.clock():
        rows = remote_table(run).scan().read_all()
    save_rows(rows, run.folder / "rows.arrow")


def query_builder(run: Run) -> None:
    with run.clock():
        rows = QueryBuilder().register("t", remote_table(run)).execute("SELECT * FROM t").read_all()
    save_rows(rows, run.folder / "rows.arrow")
