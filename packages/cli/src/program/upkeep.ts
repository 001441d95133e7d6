import { Option } from "commander";
import * as parse from "../flag-values.ts";
import type { Definition } from "./define.ts";
import { commitFlags, dryRunFlag, jsonFlag } from "./shared-flags.ts";

export const UPKEEP_COMMANDS: readonly Definition[] = [
  {
    usage: "checkpoint <table>",
    summary: "Write a checkpoint of the latest version",
    flags: (command) =>
      jsonFlag(command.option("--cleanup", "then delete log files older than delta.logRetentionDuration")),
    examples: ["checkpoint ./orders"],
    load: async () => (await import("../commands/upkeep.ts")).checkpoint,
  },
  {
    usage: "optimize <table>",
    summary: "Join small files, order rows, and drop deleted ones",
    flags: (command) =>
      commitFlags(
        command
          .addOption(
            new Option("--zorder-by <a,b>", "order rows so that a filter on any of these skips files")
              .argParser(parse.names)
              .conflicts("sortBy"),
          )
          .option("--sort-by <a,b>", "sort rows by these in turn", parse.names)
          .option("--target-size <bytes>", "the size of data files, such as 64MB", parse.byteSize)
          .option("--where <sql>", "only the partitions that match", parse.condition)
          .option("--purge", "rewrite every file that holds a deleted row or a dropped column")
          .option("--mend-statistics", "read every row, and rewrite each file whose statistics are wrong")
          .option("--full", "cluster the whole table again"),
      ),
    examples: ["optimize ./orders", "optimize ./orders --zorder-by city,day --target-size 128MB"],
    load: async () => (await import("../commands/upkeep.ts")).optimize,
  },
  {
    usage: "vacuum <table>",
    summary: "Delete the files that no recent version needs",
    details: "Versions older than the retention can then no longer be read.",
    flags: (command) =>
      jsonFlag(
        command
          .option(
            "--retention <time>",
            "keep what was in use this recently, such as 30d (default: the table's, or 7d)",
            parse.duration,
          )
          .option("--dry-run", "list the files, and delete none")
          .option(
            "--allow-short-retention",
            "accept one below the table's, which can break readers and writers at work",
          ),
      ),
    examples: ["vacuum ./orders --dry-run", "vacuum ./orders --retention 30d"],
    load: async () => (await import("../commands/upkeep.ts")).vacuum,
  },
  {
    usage: "verify <table>",
    summary: "Check the log and the files, and say how to mend them",
    details: "It changes nothing, and exits with 1 if it finds an error.",
    flags: (command) => jsonFlag(command.option("--deep", "also read every row, to check statistics and constraints")),
    examples: ["verify ./orders --deep"],
    load: async () => (await import("../commands/verify.ts")).verify,
  },
  {
    usage: "erase <table>",
    summary: "Remove rows from the files and the log, for good",
    details: "Every earlier version is lost with them. It asks first, unless --confirm is given.",
    flags: (command) =>
      jsonFlag(
        dryRunFlag(command)
          .requiredOption("--where <sql>", "which rows", parse.condition)
          .option("--confirm", "give up the table's history without being asked"),
      ),
    examples: [`erase ./users --where "id = :id" --param id=7 --dry-run`],
    load: async () => (await import("../commands/erase.ts")).erase,
  },
  {
    usage: "repair <table>",
    summary: "Take the files that storage has lost out of the log",
    details: "Their rows are given up, and the others can be read again.",
    flags: (command) =>
      commitFlags(
        dryRunFlag(command).addOption(
          new Option("--lost-vectors <choice>", "for a file whose deletion vector is lost").choices([
            "keepRows",
            "dropRows",
          ]),
        ),
      ),
    examples: ["repair ./orders --dry-run"],
    load: async () => (await import("../commands/upkeep.ts")).repair,
  },
  {
    usage: "generate <table> <format>",
    summary: "Write the files by which engines without Delta read a table",
    details: "The format is symlink_format_manifest or iceberg.",
    flags: jsonFlag,
    examples: ["generate ./orders symlink_format_manifest"],
    load: async () => (await import("../commands/upkeep.ts")).generate,
  },
];
