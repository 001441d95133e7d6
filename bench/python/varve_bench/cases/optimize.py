from deltalake import DeltaTable

from varve_bench.arrow_files import save_rows
from varve_bench.datasets import writer_properties
from varve_bench.side import Run


def compact(run: Run) -> None:
    with run.clock():
        optimize = DeltaTable(run.folder).optimize
        optimize.compact(target_size=run.params["targetSize"], writer_properties=writer_properties())


def z_order(run: Run) -> None:
    with run.clock():
        optimize = DeltaTable(run.folder).optimize
        optimize.z_order(["chrom", "pos"], target_size=run.params["targetSize"], writer_properties=writer_properties())


def query_after_z_order(run: Run) -> None:
    optimize = DeltaTable(run.folder).optimize
    optimize.z_order(["chrom", "pos"], target_size=run.params["targetSize"], writer_properties=writer_properties())
    with run.clock():
        rows = DeltaTable(run.folder).scan(predicate=run.params["where"]).read_all()
    save_rows(rows, run.folder / "rows.arrow")
