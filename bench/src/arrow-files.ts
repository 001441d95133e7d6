// Rows cross between processes as a folder of Arrow IPC streams.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Batch, fromArrow, type Schema, toArrow } from "@varve/columnar";

export async function* streamRows(folder: string): AsyncGenerator<Batch> {
  for (const file of (await readdir(folder)).sort()) yield* fromArrow(await readFile(join(folder, file)));
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export function loadRows(folder: string): Promise<Batch[]> {
  return collect(streamRows(folder));
}

export async function schemaOf(folder: string): Promise<Schema> {
  for await (const batch of streamRows(folder)) return batch.schema;
  throw new Error(`${folder} holds no rows.`);
}

/** Leaves rows in a run's folder for the judge. */
export function saveRows(batches: Iterable<Batch> | AsyncIterable<Batch>, folder: string): Promise<void> {
  return writeFile(join(folder, "rows.arrow"), toArrow(batches));
}
