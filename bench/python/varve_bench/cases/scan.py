from deltalake import DeltaTable, QueryBuilder

from varve_bench.arrow_files import save_rows
from varve_bench.side import Run


def scan(run: Run) -> None:
    with run.clock():
        rows = DeltaTable(run.inputs["table"]).scan().read_all()
    save_rows(rows, run.folder / "rows.arrow")


def query_builder(run: Run) -> None:
    with run.clock():
        rows = QueryBuilder().register("t", DeltaTable(run.inputs["table"])).execute("SELECT * FROM t").read_all()
    save_rows(rows, run.folder / "rows.arrow")


def pyarrow_dataset(run: Run) -> None:
    with run.clock():
        rows = DeltaTable(run.inputs["table"]).to_pyarrow_dataset().to_table()
    save_rows(rows, run.folder / "rows.arrow")


def polars(run: Run) -> None:
    import polars as pl

    with run.clock():
        rows = pl.read_delta(str(run.inputs["table"]))
    save_rows(rows, run.folder / "rows.arrow")
