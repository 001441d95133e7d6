"""The adapter for delta-rs. It needs `pip install deltalake pyarrow`, and stands alone, as a model to copy."""

import json
import sys
from datetime import datetime
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder, write_deltalake

CAN = ["state", "rows", "timestamp", "changes", "create", "append", "delete", "update", "merge", "checkpoint", "vacuum"]


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def read(question: dict[str, Any]) -> dict[str, Any]:
    table = DeltaTable(question["table"], version=question.get("version"))
    if question.get("timestamp"):
        table.load_as_version(datetime.fromisoformat(question["timestamp"]))
    if question["ask"] == "state":
        save(pa.schema(table.schema().to_arrow()).empty_table(), question["output"])
        return {"version": table.version(), "files": table.file_uris()}
    if question["ask"] == "changes":
        rows = table.load_cdf(starting_version=question["from"], ending_version=question["to"])
    elif question.get("where"):
        rows = QueryBuilder().register("t", table).execute(f"SELECT * FROM t WHERE {question['where']}")
    else:
        rows = table.scan()
    save(pa.table(rows.read_all()), question["output"])
    return {}


def write(question: dict[str, Any]) -> None:
    ask, path = question["ask"], question["table"]
    rows: Any = pa.ipc.open_stream(question["input"]).read_all() if question.get("input") else None
    if ask == "create":
        write_deltalake(path, rows, partition_by=question["partitionBy"], configuration=question["properties"])
    elif ask == "append":
        write_deltalake(path, rows, mode="append")
    elif ask == "delete":
        DeltaTable(path).delete(question["where"])
    elif ask == "update":
        DeltaTable(path).update(question["set"], predicate=question["where"])
    elif ask == "merge":
        merge = DeltaTable(path).merge(rows, "t.{key} = s.{key}".format(**question), "s", "t")
        merge.when_matched_update_all().when_not_matched_insert_all().execute()
    elif ask == "checkpoint":
        DeltaTable(path).create_checkpoint()
    else:
        DeltaTable(path).vacuum(dry_run=False, full=True)


def answer(question: dict[str, Any]) -> dict[str, Any]:
    try:
        if question["ask"] in ("state", "rows", "changes"):
            return {"can": CAN, **read(question)}
        write(question)
        return {}
    except Exception as error:
        return {"can": CAN, "refused": str(error)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
