import time

from deltalake import DeltaTable, write_deltalake

from varve_bench.arrow_files import load_rows
from varve_bench.side import Run

ROWS_PER_APPEND = 10


def append_all(run: Run) -> None:
    rows = load_rows(run.inputs["source"])
    pieces = [rows.slice(start, ROWS_PER_APPEND) for start in range(0, rows.num_rows, ROWS_PER_APPEND)]
    with run.clock():
        exists = "table" in run.inputs
        table = DeltaTable(run.folder) if exists else DeltaTable.create(run.folder, rows.schema)
        marks = [time.perf_counter()]
        for piece in pieces:
            write_deltalake(table, piece, mode="append")
            marks.append(time.perf_counter())
    fifth = len(pieces) // 5
    run.figures["slowdown"] = (marks[-1] - marks[-1 - fifth]) / (marks[fifth] - marks[0])
