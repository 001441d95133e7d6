"""The adapter for Spark. It needs Java, and `pip install pyspark delta-spark pyarrow pandas`."""

import json
import sys
from importlib import import_module
from typing import Any

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql.pandas.types import to_arrow_schema

CAN = ["state", "rows", "timestamp", "changes", "create", "append", "delete", "update", "merge", "checkpoint", "vacuum"]


def save(table: pa.Table, path: str) -> None:
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)


def log_of(spark: SparkSession, table: str) -> Any:
    jvm: Any = spark._jvm
    return jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, table)


def latest_version(spark: SparkSession, table: str) -> int:
    jvm: Any = spark._jvm
    nothing = jvm.scala.Option.empty()
    return int(log_of(spark, table).update(False, nothing, nothing).version())


def read(spark: SparkSession, question: dict[str, Any]) -> dict[str, Any]:
    names = {"version": "versionAsOf", "timestamp": "timestampAsOf", "from": "startingVersion", "to": "endingVersion"}
    options = {option: question[name] for name, option in names.items() if question.get(name) is not None}
    if question["ask"] == "changes":
        options["readChangeFeed"] = True
    rows: Any = spark.read.format("delta").options(**options).load(question["table"])
    if question["ask"] == "state":
        files = rows.inputFiles()
        save(to_arrow_schema(rows.schema, timezone="UTC").empty_table(), question["output"])
        version = options.get("versionAsOf")
        return {"version": latest_version(spark, question["table"]) if version is None else version, "files": files}
    if question.get("where"):
        rows = rows.where(question["where"])
    # `toArrow` ends with a cast that fails on a null variant inside a list.
    save(pa.Table.from_batches(rows._collect_as_arrow(empty_list_if_zero_records=False)), question["output"])
    return {}


def statement(question: dict[str, Any]) -> str:
    ask, table = question["ask"], f"delta.`{question['table']}`"
    if ask == "create":
        columns = ", ".join(question["partitionBy"])
        properties = ", ".join(f"'{key}' = '{value}'" for key, value in question["properties"].items())
        layout = f"PARTITIONED BY ({columns}) " if columns else ""
        layout += f"TBLPROPERTIES ({properties})" if properties else ""
        return f"CREATE TABLE {table} USING delta {layout} AS SELECT * FROM source"
    if ask == "update":
        values = ", ".join(f"{column} = {value}" for column, value in question["set"].items())
        return f"UPDATE {table} SET {values} WHERE {question['where']}"
    if ask == "merge":
        clauses = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        return f"MERGE INTO {table} t USING source s ON t.{question['key']} = s.{question['key']} {clauses}"
    if ask == "delete":
        return f"DELETE FROM {table} WHERE {question['where']}"
    return f"VACUUM {table}" if ask == "vacuum" else f"INSERT INTO {table} SELECT * FROM source"


def write(spark: SparkSession, question: dict[str, Any]) -> None:
    if question["ask"] == "checkpoint":
        log_of(spark, question["table"]).checkpoint()
        return
    if question.get("input"):
        # Through Parquet, since Spark takes Arrow's times with no zone for instants.
        path = question["input"] + ".parquet"
        import_module("pyarrow.parquet").write_table(pa.ipc.open_stream(question["input"]).read_all(), path)
        spark.read.parquet(path).createOrReplaceTempView("source")
    spark.sql(statement(question)).collect()


def answer(spark: SparkSession, question: dict[str, Any]) -> dict[str, Any]:
    # Public tables are years old, and by default Spark will not travel past their retention, even if the files remain.
    spark.conf.set("spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration", "false")
    for name in ("datetime", "int96"):
        spark.conf.set(f"spark.sql.parquet.{name}RebaseModeInRead", "CORRECTED")
    try:
        if question["ask"] in ("state", "rows", "changes"):
            return {"can": CAN, **read(spark, question)}
        write(spark, question)
        return {}
    except Exception as error:
        return {"can": CAN, "refused": str(error)}


def start() -> SparkSession:
    settings: dict[str, Any] = {
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": 1,
        "spark.databricks.delta.snapshotPartitions": 1,
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": False,
    }
    builder = SparkSession.builder.master("local[2]").config(map=settings)
    session: SparkSession = import_module("delta").configure_spark_with_delta_pip(builder).getOrCreate()
    return session


if __name__ == "__main__":
    session = start()
    for line in sys.stdin:
        print(json.dumps(answer(session, json.loads(line))), flush=True)
