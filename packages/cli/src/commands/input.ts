import { parseSchema, type Schema } from "@varve/columnar";
import type { Spelling } from "@varve/import";
import { type ImportedRows, importFiles } from "@varve/import";
import { chooseKernels } from "@varve/table";
import { storageFor } from "../credentials.ts";
import type { Terminal } from "../output/terminal.ts";
import { UsageError } from "../usage-error.ts";
import { nativeMode } from "./open.ts";

export interface InputFlags extends Spelling {
  readonly types?: string;
}

/** Lends the rows of some files to `use`, and restates its errors by file and line. */
export async function withInput<Result>(
  terminal: Terminal,
  files: readonly string[],
  flags: InputFlags,
  columns: { readonly target: Schema | undefined; readonly allowNewColumns: boolean },
  use: (rows: ImportedRows) => Promise<Result>,
): Promise<Result> {
  const { io, signal, notice, progress } = terminal;
  if (files.indexOf("-") !== files.lastIndexOf("-")) throw new UsageError("Standard input (-) can be read only once.");
  const rows = await importFiles(files, {
    ...flags,
    ...columns,
    types: flags.types === undefined ? undefined : parseSchema(flags.types),
    kernels: chooseKernels({ native: nativeMode(terminal) }),
    stdin: files.includes("-") ? io.stdin : undefined,
    storageFor: (location) => storageFor(location, io.env),
    signal,
    notice,
    onProgress: progress,
  });
  try {
    return await use(rows);
  } catch (error) {
    throw rows.locate(error);
  } finally {
    await rows.close();
  }
}
