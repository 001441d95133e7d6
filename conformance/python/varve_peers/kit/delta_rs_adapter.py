"""The adapter for delta-rs. As a program, it is also the model of an adapter in another language."""

import json
import sys
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable

from varve_peers.kit.arrow_file import save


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
