"""Spark schedules and retries; Node and Varve read, write and commit."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from pyspark import SparkConf, SparkContext, TaskContext

HERE = Path(__file__).resolve().parent
LOCAL_CLUSTER = "local-cluster[2,1,512]"


def node(script: str, *args: str, stdin: str = "") -> str:
    command = ["node", str(HERE / script), *args]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def run_task(task: str, lose_first_attempt: bool) -> str:
    result = node("task.mjs", stdin=task)
    context = TaskContext.get()
    if lose_first_attempt and context and (context.partitionId(), context.attemptNumber()) == (0, 0):
        raise RuntimeError("This attempt has written its files, and is lost on purpose.")
    return result


def start_spark(master: str) -> SparkContext:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    conf = SparkConf().setAppName("varve").setMaster(master).set("spark.log.level", "ERROR")
    if master == LOCAL_CLUSTER:
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1")
        conf.set("spark.executor.memory", "512m").set("spark.ui.enabled", "false")
    return SparkContext(conf=conf)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    parser.add_argument("--master", default=LOCAL_CLUSTER)
    parser.add_argument("--lose-first-attempt", action="store_true", help="show that a retried task does no harm")
    args = parser.parse_args()

    # Only a newline ends a task: splitlines() would also cut at separators that JSON leaves inside strings.
    tasks = [line for line in node("coordinator.mjs", "plan", args.source, args.target).split("\n") if line]
    with start_spark(args.master) as spark:
        shares = spark.parallelize(tasks, max(1, len(tasks)))
        results = shares.map(lambda task: run_task(task, args.lose_first_attempt)).collect()
    print(node("coordinator.mjs", "commit", args.target, str(len(tasks)), stdin="".join(results)), end="")


if __name__ == "__main__":
    main()
