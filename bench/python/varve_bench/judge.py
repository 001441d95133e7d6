"""Checks what a run left in its folder against DuckDB's answer from the inputs. Named by `Check` in `src/case.ts`."""

from functools import cache
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from varve_bench.arrow_files import stream_rows

Facts = dict[str, Any]


class WrongResultError(Exception):
    pass


def require(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise WrongResultError(f"{what}: expected {expected}, found {found}")


def digest(sql: str, tables: dict[str, Any]) -> tuple[Any, ...]:
    """Column names and types, the row count, and a sum of row hashes, which no order of the rows changes."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        for name, rows in tables.items():
            database.register(name, rows)
        relation = database.sql(sql)
        columns = ", ".join(f'"{name}"' for name in relation.columns)
        totals = relation.aggregate(f"count(*), sum(hash({columns})::HUGEINT)").fetchall()
        return (relation.columns, [str(kind) for kind in relation.types], *totals)


@cache
def expected_digest(sql: str, inputs: tuple[tuple[str, str], ...]) -> tuple[Any, ...]:
    folders = {name: Path(path) for name, path in inputs}
    return digest(sql, {name: stream_rows(path) for name, path in folders.items() if any(path.glob("*.arrow"))})


def require_rows(rows: Any, sql: str, inputs: dict[str, str]) -> None:
    require("rows", digest("FROM found", {"found": rows}), expected_digest(sql, tuple(inputs.items())))


def live_files(table: DeltaTable) -> pa.Table:
    return pa.table(table.get_add_actions())


def rows(folder: Path, check: Facts, inputs: dict[str, str]) -> Facts:
    require_rows(stream_rows(folder), check["sql"], inputs)
    return {}


def parquet(folder: Path, check: Facts, inputs: dict[str, str]) -> Facts:
    path = folder / "data.parquet"
    require_rows(pq.read_table(path), check["sql"], inputs)
    return {"bytes": path.stat().st_size, "files": 1}


def table(folder: Path, check: Facts, inputs: dict[str, str]) -> Facts:
    if (folder / "data.parquet").exists():
        return parquet(folder, check, inputs)
    result = DeltaTable(folder)
    require_rows(pa.RecordBatchReader.from_stream(result.scan()), check["sql"], inputs)
    files = live_files(result)
    if check.get("rewritesAll"):
        before = set(live_files(DeltaTable(inputs["table"]))["path"].to_pylist())
        require("files left as they were", len(before.intersection(files["path"].to_pylist())), 0)
    vectors = sum(path.stat().st_size for path in folder.rglob("deletion_vector_*.bin"))
    return {
        "bytes": sum(files["size_bytes"].to_pylist()) + vectors,
        "files": files.num_rows,
        "partitions": len(result.partitions()),
    }


def log(folder: Path, check: Facts, inputs: dict[str, str]) -> Facts:
    """The newest checkpoint, with all that came before it removed, must still give every file."""
    entries = [path for path in (folder / "_delta_log").iterdir() if path.name[:20].isdigit()]
    checkpoints = sorted({path.name[:20] for path in entries if ".checkpoint." in path.name})
    require("new checkpoints", len(checkpoints) - 1, check["checkpoints"])
    for path in entries:
        if path.name[:20] < checkpoints[-1]:
            path.unlink()
    root = f"{folder.resolve()}/"
    listed = {uri.removeprefix(root) for uri in DeltaTable(folder).file_uris()}
    original = {path for batch in stream_rows(Path(inputs["files"])) for path in batch["path"].to_pylist()}
    require("files lost", len(original - listed), 0)
    added = [pq.ParquetFile(folder / path).read(["id", "value"]) for path in listed - original]
    require("files added", len(added), check["appends"])
    if added:
        require_rows(pa.concat_tables(added, promote_options="permissive"), "SELECT id, value FROM source", inputs)
    newest = [path for path in entries if path.name.startswith(f"{checkpoints[-1]}.checkpoint.")]
    return {"bytes": sum(path.stat().st_size for path in newest)}
