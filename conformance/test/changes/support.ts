import { spark } from "../../src/spark.ts";

const spell = (_, value) => (typeof value === "bigint" ? String(value) : value instanceof Map ? [...value] : value);

/** Rows as sorted text, to compare them as multisets whatever the order of their columns. */
export const bag = (rows) => rows.map((row) => JSON.stringify(Object.entries(row).sort(), spell)).sort();

/** Spark's change feed for each of some `{ path, from, to }`: `{ rows }`, or `{ error }` if it refuses. */
export function sparkFeeds(ranges) {
  const source = `
# The corpus is older than any retention, but has all its files.
spark.conf.set("spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration", "false")
def feed(path, start, end):
    try:
        reader = spark.read.format("delta").option("readChangeFeed", "true")
        return {"rows": exact_rows(reader.option("startingVersion", start).option("endingVersion", end).load(path).toArrow())}
    except Exception as error:
        return {"error": str(error)[:300]}
result = [feed(each["path"], each["from"], each["to"]) for each in input]`;
  return spark.python(source, ranges);
}
