from deltalake import DeltaTable

from varve_bench.arrow_files import load_rows
from varve_bench.datasets import writer_properties
from varve_bench.side import Run


def delete(run: Run) -> None:
    with run.clock():
        DeltaTable(run.folder).delete(run.params["where"], writer_properties=writer_properties())


def update(run: Run) -> None:
    with run.clock():
        table = DeltaTable(run.folder)
        table.update({"qual": "qual + 1"}, predicate=run.params["where"], writer_properties=writer_properties())


def upsert(run: Run, streamed: bool) -> None:
    rows = load_rows(run.inputs["upserts"])
    with run.clock():
        merge = DeltaTable(run.folder).merge(
            rows,
            run.params["on"],
            source_alias="source",
            target_alias="target",
            writer_properties=writer_properties(),
            streamed_exec=streamed,
        )
        merge.when_matched_update_all().when_not_matched_insert_all().execute()


def merge_streamed(run: Run) -> None:
    upsert(run, streamed=True)


def merge_in_memory(run: Run) -> None:
    upsert(run, streamed=False)
