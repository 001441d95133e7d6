import { type Command, Option } from "commander";
import * as parse from "../flag-values.ts";

export function versionFlags(command: Command): Command {
  return command
    .addOption(new Option("--version <n>", "as of this version").argParser(parse.wholeNumber).conflicts("timestamp"))
    .option("--timestamp <time>", "as of this time, such as 2026-03-01T12:00:00Z");
}

export function paramFlag(command: Command): Command {
  return command.option("--param <name=text>", "bind text to :name; repeatable", parse.pairs);
}

export function jsonFlag(command: Command): Command {
  return command.option("--json", "print the result as JSON");
}

export function formatFlags(command: Command, ownJson?: string): Command {
  const json = new Option("--json", ownJson ?? "the same as --format json");
  return command
    .optionsGroup("Output:")
    .addOption(
      new Option("--format <format>", "how rows are printed")
        .choices(["table", "json", "ndjson", "csv", "arrow", "parquet"])
        .default("table"),
    )
    .addOption(ownJson ? json.conflicts("format") : json.implies({ format: "json" }))
    .option("--raw", "in CSV, leave text that looks like a formula as it is")
    .option("--quote-numbers", "in JSON, print longs and decimals as strings")
    .optionsGroup("Options:");
}

export function commitFlags(command: Command): Command {
  return jsonFlag(command)
    .option(
      "--txn <app:n>",
      "do nothing if the application has already committed n or later; repeatable",
      parse.transactions,
    )
    .option("--user-metadata <text>", "a note for the history");
}

export function dryRunFlag(command: Command): Command {
  return command.option("--dry-run", "count what would change, and change nothing");
}

export function inputFlags(command: Command): Command {
  return command
    .optionsGroup("Input, where the file itself does not settle it:")
    .addOption(
      new Option("--input-format <format>", "the kind of file").choices([
        "csv",
        "tsv",
        "json",
        "ndjson",
        "parquet",
        "arrow",
      ]),
    )
    .option("--types <ddl>", "types for some of the inferred columns, as in 'zip string, paid decimal(12,2)'")
    .option("--encoding <name>", "if not UTF-8: such as windows-1252 or shift_jis")
    .option("--delimiter <mark>", "what separates cells, such as ; or tab", parse.delimiter)
    .option("--header <line>", "the line that holds the column names", parse.wholeNumber)
    .option("--no-header", "there are no names; cells come in the order of the table's columns")
    .option("--no-quotes", "a quote is an ordinary character")
    .addOption(new Option("--decimal <mark>", "the decimal mark").choices([".", ","]))
    .addOption(
      new Option("--date-order <order>", "whether 03/04/2026 has the day or the month first").choices(["dmy", "mdy"]),
    )
    .option("--null <text>", "text that means no value, in place of the usual words; repeatable", parse.repeated)
    .option("--skip-lines <a,b>", "leave out the rows that start on these lines", parse.lineNumbers)
    .option(
      "--keep-odd-rows",
      "a row of empty cells, or one that looks like units, totals or the header again, is data",
    )
    .option("--keep-spaces", "keep spaces around text, though one follows every separator")
    .option("--ignore-extra-columns", "leave out columns that the table lacks")
    .optionsGroup("Options:");
}

export function locationFlag(command: Command): Command {
  return command.option(
    "--location <url>",
    "for a new name in a catalog: where its files go (default: the catalog chooses)",
  );
}
