import { Option } from "commander";
import type { Definition } from "./define.ts";
import * as parse from "./parsers.ts";
import { commitFlags, inputFlags } from "./shared-flags.ts";

export const CHANGING_COMMANDS: readonly Definition[] = [
  {
    usage: "write <table> <file...>",
    summary: "Add the rows of files to a table, creating it if need be",
    details:
      "A file is CSV, TSV, JSON, JSON Lines, Parquet or Arrow, gzipped or not; - is standard input. All of them land in one commit, or none does.",
    flags: (command) =>
      inputFlags(
        commitFlags(
          command
            .addOption(
              new Option("--mode <mode>", "add to the rows, or replace them")
                .choices(["append", "overwrite"])
                .default("append"),
            )
            .option("--where <sql>", "with overwrite: replace only the rows that match", parse.once)
            .option("--schema <ddl>", "the columns, as in 'id long not null, name string'")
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
    flags: (command) => commitFlags(command.requiredOption("--where <sql>", "which rows; true means all", parse.once)),
    examples: [`delete ./orders --where "day < '2020-01-01'"`],
    load: async () => (await import("../commands/edit.ts")).deleteRows,
  },
  {
    usage: "update <table>",
    summary: "Change the rows that match",
    flags: (command) =>
      commitFlags(
        command
          .requiredOption("--set <column=sql>", "a column's new value; repeatable", parse.pairs)
          .requiredOption("--where <sql>", "which rows; true means all", parse.once),
      ),
    examples: [`update ./orders --set "total = total * 1.1" --set "city = 'Oslo'" --where "id = 7"`],
    load: async () => (await import("../commands/edit.ts")).update,
  },
];
