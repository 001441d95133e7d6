import {
  type Batch,
  type Bitmap,
  copyBits,
  countBits,
  filterBatch,
  getBit,
  newBitmap,
  nextSetBit,
  type Schema,
  setBit,
  splitBatch,
} from "@varve/columnar";
import { matchRows } from "@varve/expressions";
import { project } from "./projection.ts";
import type { Candidate, Filter } from "./skipping.ts";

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

interface Tested {
  readonly batches: readonly Batch[];
  /** One bit for each selected row. */
  readonly bits: Bitmap;
}

async function test(
  { file, rowGroup, selection, selectedRows }: Candidate,
  filter: Filter,
  schema: Schema,
  signal: AbortSignal | undefined,
): Promise<Tested> {
  const batches = await file.read(rowGroup, schema, selection, signal);
  const bits = newBitmap(selectedRows);
  let at = 0;
  for (const batch of batches.flatMap((whole) => [...splitBatch(whole, MAX_TESTED_BYTES)])) {
    copyBits(matchRows(filter.predicate, batch), 0, bits, at, batch.rowCount);
    at += batch.rowCount;
  }
  return { batches, bits };
}

function narrowed(candidate: Candidate, bits: Bitmap): Candidate {
  const selectedRows = countBits(bits, candidate.selectedRows);
  if (selectedRows === candidate.selectedRows) return { ...candidate, allMatch: true };
  const { rowCount } = candidate.file.parquet.rowGroups[candidate.rowGroup]!;
  return { ...candidate, selection: spreadBits(bits, candidate.selection, rowCount), selectedRows, allMatch: true };
}

/** Narrows a candidate to exactly the rows that match, reading only the filter's columns. */
export async function findMatches(
  candidate: Candidate,
  filter: Filter | undefined,
  signal: AbortSignal | undefined,
): Promise<Candidate> {
  if (candidate.allMatch || !filter) return candidate;
  return narrowed(
    candidate,
    (await test(candidate, filter, project(filter.schema, filter.predicate.columns), signal)).bits,
  );
}

/** Reads the matching rows: the filter's columns first, and the rest only where rows survive. */
export async function readMatches(
  candidate: Candidate,
  filter: Filter | undefined,
  output: Schema,
  signal: AbortSignal | undefined,
): Promise<Batch[]> {
  const { file, rowGroup } = candidate;
  if (candidate.allMatch || !filter) return file.read(rowGroup, output, candidate.selection, signal);
  const tested = project(filter.schema, filter.predicate.columns);
  const { batches, bits } = await test(candidate, filter, tested, signal);
  const { selection, selectedRows } = narrowed(candidate, bits);
  if (selectedRows === 0) return [];
  // Whole fields are the same objects in both projections, and those need no second decoding.
  const known = { fields: tested.fields.filter((field) => output.fields.includes(field)) };
  if (batches.length > 1 || known.fields.length === 0) return file.read(rowGroup, output, selection, signal);
  const rest = { fields: output.fields.filter((field) => !known.fields.includes(field)) };
  const late = await file.read(rowGroup, rest, selection, signal);
  if (late.length > 1) return file.read(rowGroup, output, selection, signal);
  const columns = known.fields.map((field) => batches[0]!.columns[tested.fields.indexOf(field)]!);
  const early = filterBatch({ schema: known, rowCount: candidate.selectedRows, columns }, bits);
  const pick = (from: Batch, field: Schema["fields"][number]) => from.columns[from.schema.fields.indexOf(field)];
  return [
    {
      schema: output,
      rowCount: selectedRows,
      columns: output.fields.map((field) => pick(early, field) ?? pick(late[0]!, field)!),
    },
  ];
}
