"""The adapter for delta-rs. As a program, it stands alone, as a model to copy."""

import json
import sys
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def answer(question: dict[str, Any]) -> dict[str, Any]:
    try:
        table = DeltaTable(question["table"], version=question.get("version"))
        if question["ask"] == "rows":
            save(pa.table(table.scan().read_all()), question["output"])
            return {}
        save(pa.schema(table.schema().to_arrow()).empty_table(), question["output"])
        return {"version": table.version(), "files": table.file_uris()}
    except Exception as error:
        return {"refused": str(error)}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
