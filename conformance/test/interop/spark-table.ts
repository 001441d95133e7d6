import { spark, sparkTable } from "../../src/spark.ts";

const PRELUDE = `
spark.conf.set("spark.databricks.delta.checksum.mismatch.fatal", "true")
spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", "false")
jvm = spark._jvm
log = jvm.org.apache.spark.sql.delta.DeltaLog.forTable(spark._jsparkSession, input["path"])

def latest():
    none = jvm.scala.Option.empty()
    return log.update(False, none, none)

def rows(sql):
    return exact_rows(spark.sql(sql).toArrow())
`;

/** Puts a table's name where a statement says `$t`. */
export const on = (path, statement) => statement.replaceAll("$t", sparkTable(path));

export function sparkRun(path, statements) {
  const source = "for statement in input:\n    spark.sql(statement).collect()";
  const settings = ["SET spark.databricks.delta.retentionDurationCheck.enabled = false"];
  return spark.python(
    source,
    [settings, statements].flat().map((statement) => on(path, statement)),
  );
}

/** The rows of several queries, under the same keys. */
export function sparkQueries(path, queries) {
  const statements = Object.fromEntries(Object.entries(queries).map(([key, sql]) => [key, on(path, sql)]));
  return spark.python("result = {key: exact_rows(spark.sql(sql).toArrow()) for key, sql in input.items()}", statements);
}

/**
 * Spark's view of the latest version: a query's rows, and the log files that it built the version from.
 * It throws unless the version's checksum file, if `hasChecksum`, agrees with Spark's own replay.
 */
export function sparkState(path, query = "SELECT * FROM $t") {
  const source = `${PRELUDE}
snapshot = latest()
has_checksum = snapshot.checksumOpt().isDefined()
assert snapshot.validateChecksum(getattr(getattr(jvm.scala.collection.immutable, "Map$"), "MODULE$").empty())
segment = snapshot.logSegment()
names = lambda files: [files.apply(at).getPath().getName() for at in range(files.size())]
result = {
    "version": snapshot.version(),
    "hasChecksum": has_checksum,
    "logFiles": names(segment.checkpointProvider().topLevelFiles()) + names(segment.deltas()),
    "rows": rows(input["query"]),
}`;
  return spark.python(source, { path, query: on(path, query) });
}
