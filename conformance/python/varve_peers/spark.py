"""Spark with Delta, tuned for tiny tables. As a program, it serves requests: `spark.py STATE_FILE JAR_FOLDER`."""

import re
import sys
from pathlib import Path
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from varve_peers.server import serve

SETTINGS = {
    "spark.master": "local[2]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "3g",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.ansi.enabled": "true",
    # The rest only saves time: planning, compiling and scheduling cost far more here than the rows do.
    "spark.sql.shuffle.partitions": "1",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "2",
    "spark.databricks.delta.vacuum.parallelDelete.parallelism": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "1024",
    "spark.sql.ui.retainedExecutions": "1",
    "spark.ui.retainedJobs": "1",
    "spark.ui.retainedStages": "1",
    "spark.ui.retainedTasks": "1",
    "spark.broadcast.compress": "false",
    "spark.shuffle.compress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
JAVA_OPTIONS = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-Duser.timezone=UTC",
    "-Ddelta.log.cacheSize=32",
    "-XX:+UseSerialGC",
    # The optimizing compiler pays only for the very hottest code.
    "-XX:Tier4InvocationThreshold=50000",
    "-XX:Tier4MinInvocationThreshold=6000",
    "-XX:Tier4CompileThreshold=150000",
    "-XX:+UseTransparentHugePages",
    "-XX:ReservedCodeCacheSize=256m",
    "-Xms1g",
    "-Xmn512m",
]


def start(jars: Path) -> SparkSession:
    builder = SparkSession.Builder()
    for key, value in SETTINGS.items():
        builder.config(key, value)
    builder.config("spark.driver.extraClassPath", str(jars / "*"))
    builder.config("spark.driver.extraJavaOptions", " ".join(JAVA_OPTIONS))
    session = builder.getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    return session


def error_class(error: BaseException) -> str:
    """Spark's name for a failure, such as DELTA_VERSION_NOT_FOUND. A failed job wraps it in other exceptions."""
    condition = error.getCondition() if isinstance(error, PySparkException) else None
    named = re.search(r"\[([A-Z][A-Z0-9]*_[A-Z0-9_.]+)\]", str(error))
    return condition or (named[1] if named else type(error).__name__)


def main() -> None:
    root = start(Path(sys.argv[2]))
    jvm: Any = root.sparkContext._jvm
    gateway: Any = root.sparkContext._gateway

    def variables() -> dict[str, Any]:
        # A session for each request keeps one caller's settings and temporary views from another's.
        session = root.newSession()
        jvm.org.apache.spark.sql.classic.SparkSession.setActiveSession(session._jsparkSession)
        return {"spark": session}

    serve(variables, error_class, lambda: gateway.proc.poll() is None)


if __name__ == "__main__":
    main()
