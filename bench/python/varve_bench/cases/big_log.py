from deltalake import DeltaTable

from varve_bench.arrow_files import save_rows
from varve_bench.side import Run


def list_files(run: Run, skip_stats: bool) -> None:
    with run.clock():
        table = DeltaTable(run.inputs["table"], skip_stats=skip_stats)
        uris = table.file_uris(file_pruning_predicate="part = 7")
    save_rows({"path": [uri[uri.rindex("part=") :] for uri in uris]}, run.folder / "rows.arrow")


def list_with_stats(run: Run) -> None:
    list_files(run, skip_stats=False)


def list_without_stats(run: Run) -> None:
    list_files(run, skip_stats=True)


def checkpoint(run: Run) -> None:
    with run.clock():
        DeltaTable(run.folder).create_checkpoint()


def checkpoint_without_files(run: Run) -> None:
    with run.clock():
        DeltaTable(run.folder, without_files=True).create_checkpoint()
