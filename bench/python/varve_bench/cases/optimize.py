from deltalake import DeltaTable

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
