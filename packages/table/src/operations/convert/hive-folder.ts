import { hasCode, VarveError, type Wording } from "@varve/base";
import { compareText, type Field, findField, formatType } from "@varve/columnar";
import { type AddFile, encodePath, formatPartitionValue, parsePartitionValues } from "@varve/delta-protocol";
import type { TableContext } from "../../context.ts";
import type { LongOptions } from "../../support/options.ts";

const NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

/** Hive escapes ASCII alone and Arrow all of UTF-8. A percent sign that starts no escape stands for itself. */
function unescaped(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => {
    const bytes = Uint8Array.from(run.slice(1).split("%"), (digits) => Number.parseInt(digits, 16));
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      return run;
    }
  });
}

function isHidden(name: string, partitionFields: readonly Field[]): boolean {
  const isPartition = (part: string): boolean =>
    part.includes("=") && (part[0] === "_" || findField(partitionFields, unescaped(part.split("=")[0]!)) >= 0);
  return name
    .split("/")
    .some((part, index, parts) => /^[_.]/.test(part) && !(index < parts.length - 1 && isPartition(part)));
}

function loggedValue(field: Field, text: string, path: string, timeZone: string): string | null {
  if (text === NULL_PARTITION) return null;
  try {
    return formatPartitionValue(field, parsePartitionValues(field, [text], { timeZone }), 0);
  } catch (cause) {
    if (!hasCode(cause, "CORRUPT_DATA")) throw cause;
    const message: Wording = (spell) =>
      `The folder of ${path} gives ${field.name} the value ${JSON.stringify(text)}, which is no ${formatType(field.type)}. Choose another type in ${spell("partitionBy")}.`;
    throw new VarveError("INVALID_VALUE", message, { path, column: field.name, value: text });
  }
}

function partitionValuesOf(path: string, fields: readonly Field[], timeZone: string): Map<string, string | null> {
  const parts = path
    .split("/")
    .slice(0, -1)
    .filter((part) => part.includes("="));
  const names = parts.map((part) => unescaped(part.slice(0, part.indexOf("="))));
  if (names.length !== fields.length || names.some((name, index) => findField(fields, name) !== index)) {
    const list = (columns: readonly string[]): string => `[${columns.join(", ")}]`;
    const example = names.length > 0 ? `, such as "${names.map((name) => `${name} string`).join(", ")}"` : "";
    const message: Wording = (spell) =>
      `The folders of ${path} name the partition columns ${list(names)}, but ${spell("partitionBy")} names ${list(fields.map(({ name }) => name))}. ` +
      `Every file must lie in the same ones; give them in order with their types${example}.`;
    throw new VarveError("INVALID_OPTION", message, { option: "partitionBy", path });
  }
  const textOf = (part: string): string => unescaped(part.slice(part.indexOf("=") + 1));
  return new Map(fields.map((field, index) => [field.name, loggedValue(field, textOf(parts[index]!), path, timeZone)]));
}

/** The data files under a folder, in name order, with the partition values that their folders' names give. */
export async function listDataFiles(
  context: TableContext,
  partitionFields: readonly Field[],
  { signal, onProgress }: LongOptions,
): Promise<AddFile[]> {
  const { store, root, location, timeZone } = context;
  const refuse = (feature: string, problem: string): VarveError =>
    new VarveError("UNSUPPORTED_FEATURE", `${location} cannot be converted: ${problem}`, { feature, location });
  if (store.list === undefined) throw refuse("listing", "its store cannot list files.");
  const files: AddFile[] = [];
  for await (const page of store.list(root, { folderLinks: true, signal })) {
    for (const { key, size, modifiedAt, isFolderLink } of page) {
      const name = key.slice(root.length);
      if (name.startsWith("_spark_metadata/"))
        throw refuse(
          "_spark_metadata",
          "a Spark stream wrote it, and only Spark knows which of its files were committed. Convert it with Spark.",
        );
      if (isHidden(isFolderLink ? `${name}/` : name, partitionFields)) continue;
      if (isFolderLink)
        throw refuse(
          "folder links",
          `${name} is a link to a folder, whose rows would be left out. Put the folder there, or remove the link.`,
        );
      files.push({
        path: encodePath(name),
        partitionValues: partitionValuesOf(name, partitionFields, timeZone),
        size,
        modificationTime: modifiedAt,
        dataChange: true,
      });
    }
    onProgress?.({ phase: "list", rows: 0, files: files.length });
  }
  return files.sort((a, b) => compareText(a.path, b.path));
}
