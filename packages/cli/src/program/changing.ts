import { Option } from "commander";
import * as parse from "../flag-values.ts";
import type { Definition } from "./define.ts";
import { commitFlags, dryRunFlag, inputFlags, jsonFlag, locationFlag, versionFlags } from "./shared-flags.ts";

export const CHANGING_COMMANDS: readonly Definition[] = [
  {
    usage: "write <table> <file...>",
    summary: "Add the rows of files to a table, creating it if need be",
    details:
      "A file is CSV, TSV, JSON, JSON Lines, Parquet or Arrow, perhaps in gzip or zstd; - is standard input. All of them land in one commit, or none does.",
    flags: (command) =>
      inputFlags(
        commitFlags(
          locationFlag(command)
            .addOption(
              new Option("--mode <mode>", "add to the rows, or replace them")
                .choices(["append", "overwrite"])
                .default("append"),
            )
            .option("--where <sql>", "with overwrite: replace only the rows that match", parse.condition)
            .option("--schema <ddl>", "the columns, as in 'id long not null, name string'", parse.once)
            .option("--merge-schema", "add columns that the table lacks")
            .addOption(
              new Option("--overwrite-schema", "with overwrite: replace the columns too").conflicts([
                "mergeSchema",
                "where",
              ]),
            )
            .option("--partition-by <a,b>", "partition columns", parse.names)
            .addOption(
              new Option("--cluster-by <a,b>", "clustering columns").argParser(parse.names).conflicts("partitionBy"),
            )
            .option("--property <key=value>", "a table property; repeatable", parse.pairs)
            .option("--target-size <bytes>", "the size of data files, such as 64MB", parse.byteSize),
        ),
      ),
    examples: [
      "write ./orders january.csv february.csv.gz",
      "write ./orders orders.csv --schema 'id long not null, day date, total decimal(12,2)' --partition-by day",
      "write s3://lake/orders - --txn loader:12 < orders.jsonl",
    ],
    load: async () => (await import("../commands/write.ts")).write,
  },
  {
    usage: "delete <table>",
    summary: "Delete the rows that match",
    flags: (command) =>
      commitFlags(dryRunFlag(command).requiredOption("--where <sql>", "which rows; true means all", parse.condition)),
    examples: [`delete ./orders --where "day < '2020-01-01'"`],
    load: async () => (await import("../commands/edit.ts")).deleteRows,
  },
  {
    usage: "update <table>",
    summary: "Change the rows that match",
    flags: (command) =>
      commitFlags(
        dryRunFlag(command)
          .requiredOption("--set <column=sql>", "a column's new value; repeatable", parse.pairs)
          .requiredOption("--where <sql>", "which rows; true means all", parse.condition),
      ),
    examples: [
      `update ./orders --set "total = total * 1.1" --set "city = 'Oslo'" --where "id = 7"`,
      `update ./orders --set "phone = :phone" --where "id = :id" --param phone=555-0100 --param id=7`,
    ],
    load: async () => (await import("../commands/edit.ts")).update,
  },
  {
    usage: "merge <table> <file>",
    summary: "Update the rows that match a file's, and insert the others",
    details: "In conditions, the table is target and the file is source.",
    flags: (command) =>
      inputFlags(
        commitFlags(
          dryRunFlag(command)
            .requiredOption("--on <sql>", "when two rows match", parse.condition)
            .option("--update-where <sql>", "update a match only if this holds", parse.condition)
            .option(
              "--delete-where <sql>",
              "delete a match if this holds; it may name only the source's columns",
              parse.condition,
            )
            .option("--partial", "set only the columns that the file has")
            .option("--merge-schema", "add columns that the table lacks"),
        ),
      ),
    examples: [
      `merge ./orders updates.csv --on "target.id = source.id"`,
      `merge ./orders feed.jsonl --on "target.id = source.id" --delete-where "source.op = 'D'"`,
    ],
    load: async () => (await import("../commands/merge.ts")).merge,
  },
  {
    usage: "create <table>",
    summary: "Create an empty table",
    flags: (command) =>
      commitFlags(
        locationFlag(command)
          .requiredOption("--schema <ddl>", "the columns, as in 'id long not null, name string'", parse.once)
          .option("--partition-by <a,b>", "partition columns", parse.names)
          .addOption(
            new Option("--cluster-by <a,b>", "clustering columns").argParser(parse.names).conflicts("partitionBy"),
          )
          .option("--property <key=value>", "a table property; repeatable", parse.pairs)
          .option("--constraint <name=condition>", "a CHECK constraint; repeatable", parse.pairs)
          .option("--description <text>", "what the table holds")
          .option("--if-not-exists", "do nothing if there is a table already"),
      ),
    examples: [
      "create ./orders --schema 'id long not null, day date' --partition-by day --constraint 'positive=id > 0'",
    ],
    load: async () => (await import("../commands/define.ts")).create,
  },
  {
    usage: "alter <table> [change]",
    summary: "Change a table's columns, properties or constraints",
    details: "Give one kind of change: a flag, or what would follow the table's name in ALTER TABLE.",
    flags: (command) =>
      jsonFlag(
        command
          .option("--add-column <ddl>", "columns to add, as in 'note string'; repeatable", parse.repeated)
          .option("--drop-column <a,b>", "columns to drop", parse.names)
          .option("--rename-column <old=new>", "a column's new name", parse.pairs)
          .option("--property <key=value>", "a table property to set; repeatable", parse.pairs)
          .option("--unset-property <a,b>", "table properties to remove", parse.names)
          .option("--add-constraint <name=condition>", "a CHECK constraint", parse.pairs)
          .option("--drop-constraint <name>", "a constraint to remove", parse.once)
          .option("--cluster-by <a,b>", "clustering columns", parse.names)
          .option(
            "--drop-feature <name>",
            "a table feature to undo, so that engines without it can work again",
            parse.once,
          )
          .option(
            "--truncate-history",
            "with --drop-feature: delete the versions that need it, once they are a day old",
          )
          .option(
            "--sync-identity <column>",
            "move an identity column's next value past all that it holds",
            parse.once,
          ),
      ),
    examples: [
      "alter ./orders --add-column 'note string'",
      "alter ./orders --property delta.enableChangeDataFeed=true",
      "alter ./orders 'ALTER COLUMN note SET NOT NULL'",
    ],
    load: async () => (await import("../commands/define.ts")).alter,
  },
  {
    usage: "restore <table>",
    summary: "Make an earlier version the latest again, as a new commit",
    flags: (command) => commitFlags(versionFlags(command)),
    examples: ["restore ./orders --version 3", "restore ./orders --timestamp 2026-03-01T12:00:00Z"],
    load: async () => (await import("../commands/edit.ts")).restore,
  },
  {
    usage: "convert <folder>",
    summary: "Make a folder of Parquet files a table, in place",
    flags: (command) =>
      jsonFlag(
        command
          .option("--partition-by <ddl>", "the columns that folders such as year=2026 stand for, with their types")
          .option("--property <key=value>", "a table property; repeatable", parse.pairs)
          .option("--no-statistics", "record no bounds, if the files' writer got them wrong"),
      ),
    examples: ["convert ./events --partition-by 'year int, region string'"],
    load: async () => (await import("../commands/adopt.ts")).convert,
  },
  {
    usage: "clone <table> <target>",
    summary: "Create a table that shares another's files",
    details: "No data is copied, so a vacuum of the source can break the clone.",
    flags: (command) =>
      jsonFlag(
        locationFlag(versionFlags(command)).option(
          "--property <key=value>",
          "a table property; repeatable",
          parse.pairs,
        ),
      ),
    examples: ["clone ./orders ./orders-trial --version 3"],
    load: async () => (await import("../commands/adopt.ts")).clone,
  },
];
