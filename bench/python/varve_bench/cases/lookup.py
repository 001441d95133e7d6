import pyarrow.compute as pc
from deltalake import DeltaTable

from varve_bench.arrow_files import save_rows
from varve_bench.side import Run


def scan(run: Run) -> None:
    with run.clock():
        rows = DeltaTable(run.inputs["table"]).scan(predicate=f"id = {run.params['id']}").read_all()
    save_rows(rows, run.folder / "rows.arrow")


def pyarrow_dataset(run: Run) -> None:
    with run.clock():
        dataset = DeltaTable(run.inputs["table"]).to_pyarrow_dataset()
        rows = dataset.to_table(filter=pc.field("id") == run.params["id"])
    save_rows(rows, run.folder / "rows.arrow")
