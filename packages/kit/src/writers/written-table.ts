// A table as a writer has left it, read from its commits alone.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { batchToRows, type Field, field, type Row, type Schema } from "@varve/columnar";
import { type DeletionVectorDescriptor, readDeletionVector } from "@varve/deletion-vectors";
import {
  type Action,
  type AddFile,
  FileReading,
  fileKey,
  LogTail,
  parseActions,
  resolvePath,
  type TableConfig,
} from "@varve/delta-protocol";
import { openParquet } from "@varve/parquet";
import { type Json, logName } from "../model/table-maker.ts";
import { demand } from "./fault.ts";

export interface WrittenCommit {
  readonly text: string;
  /** As they were written, and as a reader takes them. */
  readonly lines: readonly Json[];
  readonly actions: readonly Action[];
  readonly config: TableConfig;
  /** The live files once it has landed, by path and vector. */
  readonly files: ReadonlyMap<string, AddFile>;
}

export interface FileContent {
  readonly stored: Schema;
  readonly rows: readonly Row[];
  readonly liveRows: readonly Row[];
}

export const CHANGE_TYPE: Field = field("_change_type", { kind: "string" });

export function commitsOf(folder: string): WrittenCommit[] {
  const names = existsSync(join(folder, "_delta_log")) ? readdirSync(join(folder, "_delta_log")) : [];
  const files = new Map<string, AddFile>();
  let tail = LogTail.after();
  return names
    .filter((name) => /^\d+\.json$/.test(name))
    .map((_, version) => {
      demand(existsSync(join(folder, logName(version))), `The log has no ${logName(version)}.`);
      const bytes = readFileSync(join(folder, logName(version)));
      const [text, actions] = [bytes.toString(), parseActions(bytes, logName(version))];
      tail = tail.extend({ version, actions });
      for (const { remove } of actions) if (remove) files.delete(fileKey(remove));
      for (const { add } of actions) if (add) files.set(fileKey(add), add);
      const lines = text.split("\n").filter((line) => line.trim() !== "");
      return {
        text,
        actions,
        lines: lines.map((line) => JSON.parse(line) as Json),
        config: tail.config([], undefined, true),
        files: new Map(files),
      };
    });
}

export function fileAt(folder: string, loggedPath: string): Buffer {
  const path = resolvePath(folder, loggedPath);
  demand(existsSync(path), `The log names ${loggedPath}, but there is no file ${path}.`);
  return readFileSync(path);
}

export async function contentOf(
  folder: string,
  config: TableConfig,
  file: Pick<AddFile, "path" | "partitionValues"> & { readonly deletionVector?: DeletionVectorDescriptor | undefined },
  ...extra: readonly Field[]
): Promise<FileContent> {
  const parquet = await openParquet(fileAt(folder, file.path), { name: file.path });
  const { columns, toTable } = new FileReading(config, file, parquet.schema).plan({
    fields: [...config.schema.fields, ...extra],
  });
  const rows: Row[] = [];
  for await (const batch of parquet.read({ columns })) rows.push(...batchToRows(toTable(batch)));
  const deleted =
    file.deletionVector &&
    (await readDeletionVector(file.deletionVector, (path, start, end) => fileAt(folder, path).subarray(start, end)));
  demand(
    (deleted?.maximum ?? -1) < rows.length,
    `The vector of ${file.path} deletes a row that the file does not have.`,
  );
  return { stored: parquet.schema, rows, liveRows: rows.filter((_, at) => !deleted?.has(at)) };
}
