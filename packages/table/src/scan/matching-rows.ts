import {
  type Batch,
  type Bitmap,
  type Column,
  copyBits,
  countBits,
  type Field,
  filterColumn,
  getBit,
  newBitmap,
  nextSetBit,
  type Schema,
  setBit,
  splitBatch,
} from "@varve/columnar";
import { compileFilter, matchRest, matchRowsOn } from "@varve/expressions";
import type { ReadScope } from "../context.ts";
import type { DataFile } from "./data-file.ts";
import { project } from "./projection.ts";
import type { Candidate, Filter } from "./skipping.ts";
import { findCandidates } from "./skipping.ts";

/** A filter may spell out the values of a dictionary, so long ones are tested some rows at a time. */
const MAX_TESTED_BYTES = 32 << 20;

/** Turns one bit for each selected row into one bit for each row of the group. */
export function spreadBits(bits: Bitmap, selection: Bitmap | undefined, rowCount: number): Bitmap {
  if (selection === undefined) return bits;
  const out = newBitmap(rowCount);
  for (let at = 0, taken = 0; at < out.length; at++) {
    const byte = selection[at]!;
    if (byte === 0) {
      at = Math.max(at, (nextSetBit(selection, at * 8, rowCount) >>> 3) - 1);
    } else if (byte === 0xff) {
      out[at] = (bits[taken >>> 3]! | ((bits[(taken >>> 3) + 1] ?? 0) << 8)) >>> (taken & 7);
      taken += 8;
    } else {
      for (let rest = byte; rest !== 0; rest &= rest - 1) {
        if (getBit(bits, taken++)) setBit(out, at * 8 + 31 - Math.clz32(rest & -rest));
      }
    }
  }
  return out;
}

/** The matching rows, with their values in those of the wanted fields that the test had to decode anyway. */
interface Matches {
  readonly candidate: Candidate;
  readonly known: ReadonlyMap<Field, Column>;
}

function narrowed(candidate: Candidate, selectedRows: number, selection: () => Bitmap): Candidate {
  if (selectedRows === candidate.selectedRows) return { ...candidate, allMatch: true };
  return { ...candidate, selection: selection(), selectedRows, allMatch: true };
}

/** Decodes some columns, and then tests them. */
async function testDecoded(
  candidate: Candidate,
  tested: Schema,
  match: (batch: Batch) => Bitmap | Promise<Bitmap>,
  wanted: readonly Field[],
  signal: AbortSignal | undefined,
): Promise<Matches> {
  const { file, rowGroup, selection, selectedRows } = candidate;
  const batches = await file.read(rowGroup, tested, selection, signal);
  const bits = newBitmap(selectedRows);
  let at = 0;
  for (const batch of batches.flatMap((whole) => [...splitBatch(whole, MAX_TESTED_BYTES)])) {
    copyBits(await match(batch), 0, bits, at, batch.rowCount);
    at += batch.rowCount;
  }
  const known = new Map<Field, Column>();
  // Whole fields are the same objects in both projections.
  for (const [index, field] of tested.fields.entries())
    if (batches.length === 1 && wanted.includes(field))
      known.set(field, filterColumn(batches[0]!.columns[index]!, bits));
  const spread = (): Bitmap => spreadBits(bits, selection, file.parquet.rowGroups[rowGroup]!.rowCount);
  return { candidate: narrowed(candidate, countBits(bits, selectedRows), spread), known };
}

async function test(
  given: Candidate,
  { predicate, schema }: Filter,
  wanted: readonly Field[],
  signal: AbortSignal | undefined,
): Promise<Matches> {
  const { file, rowGroup, selection } = given;
  const program = file.kernels.filter && compileFilter(predicate);
  const kept = new Map(program?.rest ? [] : wanted.map((field) => [field.name, field]));
  const found = program && (await file.filter(rowGroup, program, selection, new Set(kept.keys()), signal));
  if (!found) {
    const match = (batch: Batch): Promise<Bitmap> => matchRowsOn(file.kernels, predicate, batch);
    return testDecoded(given, project(schema, predicate.columns), match, wanted, signal);
  }
  const candidate = narrowed(given, found.matchCount, () => found.matches);
  if (program.rest && found.matchCount > 0)
    return testDecoded(
      candidate,
      project(schema, program.rest),
      (batch) => matchRest(predicate, batch),
      wanted,
      signal,
    );
  const known = found.columns.flatMap((column, index) =>
    column ? [[kept.get(program.inputs[index]!.path[0]!)!, column] as const] : [],
  );
  return { candidate, known: new Map(known) };
}

/** Narrows a candidate to exactly the rows that match, reading only the filter's columns. */
export async function findMatches(
  candidate: Candidate,
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
): Promise<Candidate> {
  return candidate.allMatch || !filter ? candidate : (await test(candidate, filter, [], signal)).candidate;
}

/** Reads the matching rows: the filter's columns first, and the rest only where rows survive. */
export async function readMatches(
  given: Candidate,
  filter: Filter | undefined,
  output: Schema,
  signal: AbortSignal | undefined,
): Promise<Batch[]> {
  const { file, rowGroup } = given;
  if (given.allMatch || !filter) return file.read(rowGroup, output, given.selection, signal);
  const { candidate, known } = await test(given, filter, output.fields, signal);
  const { selection, selectedRows } = candidate;
  if (selectedRows === 0) return [];
  if (known.size === 0) return file.read(rowGroup, output, selection, signal);
  const rest = { fields: output.fields.filter((field) => !known.has(field)) };
  const late = await file.read(rowGroup, rest, selection, signal);
  if (late.length > 1) return file.read(rowGroup, output, selection, signal);
  const columns = output.fields.map((field) => known.get(field) ?? late[0]!.columns[rest.fields.indexOf(field)]!);
  return [{ schema: output, rowCount: selectedRows, columns }];
}

/** The matching rows of each row group that has any. */
export async function matchesByRowGroup(
  scope: ReadScope,
  file: DataFile,
  filter: Filter,
  signal: AbortSignal | undefined,
): Promise<Map<number, Bitmap>> {
  const matches = new Map<number, Bitmap>();
  for (const candidate of await findCandidates(scope, file, filter, signal)) {
    const { rowGroup, selection, selectedRows } = await findMatches(candidate, filter, signal);
    if (selectedRows > 0)
      matches.set(rowGroup, selection ?? newBitmap(file.parquet.rowGroups[rowGroup]!.rowCount, true));
  }
  return matches;
}
