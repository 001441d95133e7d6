from deltalake import write_deltalake

from varve_bench.arrow_files import load_rows
from varve_bench.datasets import ZSTD_LEVEL, writer_properties
from varve_bench.side import Run


def delta_rs(run: Run) -> None:
    rows = load_rows(run.inputs["source"])
    with run.clock():
        write_deltalake(run.folder, rows, writer_properties=writer_properties(run.params["codec"]))


def polars(run: Run) -> None:
    import polars as pl

    frame = pl.DataFrame(load_rows(run.inputs["source"]))
    codec = run.params["codec"]
    level = ZSTD_LEVEL if codec == "zstd" else None
    with run.clock():
        frame.write_parquet(run.folder / "data.parquet", compression=codec, compression_level=level)
