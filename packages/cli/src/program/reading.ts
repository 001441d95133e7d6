import type { Definition } from "./define.ts";
import * as parse from "./parsers.ts";
import { formatFlags, jsonFlag, versionFlags } from "./shared-flags.ts";

export const READING_COMMANDS: readonly Definition[] = [
  {
    usage: "scan <table>",
    summary: "Print a table's rows",
    flags: (command) =>
      formatFlags(
        versionFlags(command)
          .option("--columns <a,b>", "only these columns", parse.names)
          .option("--where <sql>", "only the rows that match", parse.once)
          .option("--limit <n>", "at most this many rows", parse.wholeNumber)
          .option("--offset <n>", "after this many rows", parse.wholeNumber)
          .option("--count", "print how many rows there are")
          .option("--explain", "print how much the filter skips, and read no rows"),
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
    flags: (command) => jsonFlag(versionFlags(command)),
    examples: ["describe ./orders", "describe ./orders --version 3 --json"],
    load: async () => (await import("../commands/describe.ts")).describe,
  },
  {
    usage: "files <table>",
    summary: "List the data files",
    flags: (command) =>
      formatFlags(
        versionFlags(command).option("--where <sql>", "only the files that may hold matching rows", parse.once),
      ),
    examples: [`files ./orders --where "day = '2026-03-01'"`],
    load: async () => (await import("../commands/files.ts")).files,
  },
];

export const SQL_COMMANDS: readonly Definition[] = [];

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
