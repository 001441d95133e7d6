"""The adapter for polars. It needs `pip install polars deltalake pyarrow`."""

import json
import operator
import sys
from datetime import datetime
from decimal import Decimal
from functools import reduce
from typing import Any

import polars as pl

# Its other writes are delta-rs's own.
CAN = ["rows", "timestamp", "create", "append"]
COMPARISONS = {"=": "eq", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
VALUES: dict[str, Any] = {"string": str, "double": float, "decimal": Decimal, "timestamp": datetime.fromisoformat}


def condition(given: dict[str, Any]) -> Any:
    if "of" in given:
        parts = [condition(part) for part in given["of"]]
        return ~parts[0] if given["op"] == "not" else reduce(getattr(operator, given["op"] + "_"), parts)
    column = pl.col(given["column"][0])
    for name in given["column"][1:]:
        column = column.struct.field(name)
    if given["op"] == "isNull":
        return column.is_null()
    return getattr(column, COMPARISONS[given["op"]])(VALUES.get(given["type"].split("(")[0], int)(given["value"]))


def run(question: dict[str, Any]) -> None:
    path = question["table"]
    if question["ask"] == "rows":
        time = question.get("timestamp")
        rows = pl.scan_delta(path, version=datetime.fromisoformat(time) if time else question.get("version"))
        if question.get("filter"):
            rows = rows.filter(condition(question["filter"]))
        rows.collect().write_ipc_stream(question["output"])
    elif question["ask"] == "append":
        pl.read_ipc_stream(question["input"]).write_delta(path, mode="append")
    else:
        options = {"partition_by": question["partitionBy"], "configuration": question["properties"]}
        pl.read_ipc_stream(question["input"]).write_delta(path, delta_write_options=options)


def answer(question: dict[str, Any]) -> dict[str, Any]:
    try:
        run(question)
        return {"can": CAN}
    except Exception as error:
        return {"can": CAN, "refused": str(error)}
    except pl.exceptions.PanicException as error:
        return {"can": CAN, "refused": f"A panic: {error}"}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
