"""The adapter for Spark."""

from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import to_arrow_schema

from varve_peers.kit.arrow_file import save


def latest_version(spark: SparkSession, table: str) -> int:
    jvm: Any = spark._jvm
    nothing = jvm.scala.Option.empty()
    log = jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, table)
    return int(log.update(False, nothing, nothing).version())


def to_arrow(rows: Any) -> pa.Table:
    # `toArrow` ends with a cast that fails on a null variant inside a list.
    return pa.Table.from_batches(rows._collect_as_arrow(empty_list_if_zero_records=False))


def answer(spark: SparkSession, question: dict[str, Any]) -> dict[str, Any]:
    version = question.get("version")
    # The tables are years old, and by default Spark will not travel past their retention, even if the files remain.
    spark.conf.set("spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration", "false")
    try:
        frame = spark.read.format("delta").option("versionAsOf", version) if version is not None else spark.read
        rows = frame.format("delta").load(question["table"])
        if question["ask"] == "rows":
            save(to_arrow(rows), question["output"])
            return {}
        files = rows.inputFiles()
        save(to_arrow_schema(rows.schema, timezone="UTC").empty_table(), question["output"])
        return {"version": latest_version(spark, question["table"]) if version is None else version, "files": files}
    except Exception as error:
        return {"refused": str(error)}
