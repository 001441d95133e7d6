import { Option } from "commander";
import * as parse from "../flag-values.ts";
import type { Definition } from "./define.ts";
import { formatFlags, jsonFlag, paramFlag, versionFlags } from "./shared-flags.ts";

export const READING_COMMANDS: readonly Definition[] = [
  {
    usage: "scan <table>",
    summary: "Print a table's rows",
    flags: (command) =>
      formatFlags(
        versionFlags(command)
          .option("--columns <a,b>", "only these columns", parse.names)
          .option("--where <sql>", "only the rows that match", parse.condition)
          .option("--order-by <a,b desc>", "the first rows in this order; needs --limit", parse.names)
          .option("--limit <n>", "at most this many rows", parse.wholeNumber)
          .option("--offset <n>", "after this many rows", parse.wholeNumber)
          .option("--count", "print how many rows there are")
          .addOption(new Option("--explain", "print how much the filter skips, and read no rows").conflicts("count")),
      ),
    examples: [
      `scan ./orders --columns id,total --where "city = 'Oslo'" --limit 20`,
      "scan s3://lake/orders --version 3 --format csv > orders.csv",
    ],
    load: async () => (await import("../commands/scan.ts")).scan,
  },
  {
    usage: "history <table>",
    summary: "List the commits, newest first",
    flags: (command) => formatFlags(command.option("--limit <n>", "at most this many commits", parse.wholeNumber)),
    examples: ["history ./orders --limit 5", "history ./orders --json"],
    load: async () => (await import("../commands/history.ts")).history,
  },
  {
    usage: "describe <table>",
    summary: "Show the schema, size and layout, and what is worth running",
    flags: (command) =>
      jsonFlag(versionFlags(command)).addOption(
        new Option("--format <format>", "ts prints the type of a row")
          .choices(["table", "json", "ts"])
          .conflicts("json"),
      ),
    examples: [
      "describe ./orders",
      "describe ./orders --version 3 --json",
      "describe ./orders --format ts > orders.ts",
    ],
    load: async () => (await import("../commands/describe.ts")).describe,
  },
  {
    usage: "explore <table>",
    summary: "Look into a table, or a Parquet file, in a browser",
    details: "It serves a page on this machine alone, and only reads.",
    flags: (command) => command.option("--port <n>", "the port (default: any that is free)", parse.wholeNumber),
    examples: ["explore ./orders", "explore uc://main.sales.orders --port 8080", "explore part-0.parquet"],
    load: async () => (await import("../commands/explore.ts")).explore,
  },
  {
    usage: "files <table>",
    summary: "List the data files",
    flags: (command) =>
      formatFlags(
        versionFlags(command).option("--where <sql>", "only the files that may hold matching rows", parse.condition),
      ),
    examples: [`files ./orders --where "day = '2026-03-01'"`],
    load: async () => (await import("../commands/files.ts")).files,
  },
  {
    usage: "partitions <table>",
    summary: "List the partitions, with their sizes",
    flags: (command) =>
      formatFlags(versionFlags(command).option("--where <sql>", "only the partitions that match", parse.condition)),
    examples: [`partitions ./orders --where "day >= '2026-03-01'"`],
    load: async () => (await import("../commands/files.ts")).partitions,
  },
  {
    usage: "changes <table>",
    summary: "Print the rows that a range of commits changed",
    flags: (command) =>
      formatFlags(
        command
          .requiredOption("--from <n>", "the first version, or a time", parse.versionOrTime)
          .addOption(
            new Option("--to <n>", "the last version, or a time").argParser(parse.versionOrTime).conflicts("follow"),
          )
          .option("--follow", "go on printing as commits land, until Ctrl-C")
          .option("--interval <time>", "how often to look for them (default: 1s)", parse.duration)
          .option("--derive", "where the change feed is off, work the changes out from files")
          .option("--columns <a,b>", "only these columns", parse.names)
          .option("--where <sql>", "only the rows that match", parse.condition),
      ),
    examples: ["changes ./orders --from 10 --to 20", "changes ./orders --from 21 --follow --format ndjson"],
    load: async () => (await import("../commands/changes.ts")).changes,
  },
  {
    usage: "diff <table> <a> [b]",
    summary: "Show how two versions differ in schema, files and rows",
    details:
      "Each is a number or a time, and b is the latest by default. A --format other than table prints the rows alone.",
    flags: (command) =>
      formatFlags(
        command.option("--limit <n>", "print at most this many rows (default: 100 in a table)", parse.wholeNumber),
        "print the whole comparison as JSON",
      ),
    examples: ["diff ./orders 3 7", "diff ./orders 3 --format csv > changed.csv"],
    load: async () => (await import("../commands/diff.ts")).diff,
  },
];

export const SQL_COMMANDS: readonly Definition[] = [
  {
    usage: "sql [statement]",
    summary: "Run a statement or a script, or start a prompt",
    details:
      "With no statement it reads a script from standard input, or prompts if that is a terminal. Queries need DuckDB.",
    flags: (command) =>
      formatFlags(
        paramFlag(command)
          .option(
            "--table <name=location>",
            "name a Delta table, or a Parquet, CSV or JSON file; repeatable",
            parse.pairs,
          )
          .option("-f, --file <script>", "run the statements in this file")
          .addOption(
            new Option("--dialect <name>", "the language of queries (default: spark)").choices(["spark", "duckdb"]),
          )
          .option(
            "--txn <app:n>",
            "do nothing if the application has already committed n or later",
            parse.transactions,
          ),
      ),
    examples: [
      `sql "SELECT city, sum(total) FROM orders GROUP BY city" --table orders=./orders`,
      "sql 'OPTIMIZE delta.`./orders` ZORDER BY (city, day)'",
      "sql --file nightly.sql --table orders=s3://lake/orders --param day=2026-03-01",
    ],
    load: async () => (await import("../commands/sql.ts")).sql,
  },
  {
    usage: "mirror <table>",
    summary: "Keep a copy of a table in a DuckDB file",
    flags: (command) =>
      jsonFlag(
        command
          .requiredOption("--into <file>", "the DuckDB file")
          .option("--name <name>", "the copy's name there (default: that of the table's folder)")
          .option("--follow", "go on applying commits as they land, until Ctrl-C")
          .option("--interval <time>", "how often to look for them (default: 10s)", parse.duration),
      ),
    examples: ["mirror s3://lake/orders --into local.duckdb --follow --interval 10s"],
    load: async () => (await import("../commands/mirror.ts")).mirror,
  },
];

export const PARQUET_COMMANDS: readonly Definition[] = [
  {
    usage: "cat <file>",
    summary: "Print a Parquet file's rows",
    flags: (command) =>
      formatFlags(
        command
          .option("--columns <a,b>", "only these columns", parse.names)
          .option("--limit <n>", "at most this many rows", parse.wholeNumber),
      ),
    examples: ["parquet cat orders.parquet --limit 10", "parquet cat s3://lake/orders.parquet --format csv"],
    load: async () => (await import("../commands/parquet.ts")).cat,
  },
  {
    usage: "meta <file>",
    summary: "Show a Parquet file's schema, row groups, encodings and statistics",
    flags: jsonFlag,
    examples: ["parquet meta orders.parquet"],
    load: async () => (await import("../commands/parquet.ts")).meta,
  },
];
