from deltalake import DeltaTable, QueryBuilder

from varve_bench.arrow_files import save_rows
from varve_bench.side import Run


def query_builder(run: Run) -> None:
    engine = QueryBuilder()
    engine.execute("SELECT 1").read_all()
    with run.clock():
        rows = engine.register("t", DeltaTable(run.inputs["table"])).execute(str(run.params["query"])).read_all()
    save_rows(rows, run.folder / "rows.arrow")
