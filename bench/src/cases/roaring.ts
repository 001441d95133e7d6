import { batchFromRows, bitsToIndices, fixedColumn, parseSchema } from "@varve/columnar";
import { Roaring32 } from "@varve/deletion-vectors";
import { loadRows, saveRows } from "../arrow-files.ts";
import type { Case, Cases, Run } from "../case.ts";
import { rows, scaled, variantCount } from "../datasets.ts";

/** One vector takes too little time to measure well. */
const REPEATS = 20;

/** Times `toMask`, from roaring-wasm's bytes for the deleted rows to a bit for each row of their file. */
async function applyVector(run: Run, toMask: (bytes: Uint8Array, rowCount: number) => Uint8Array): Promise<void> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  const bitmap = new RoaringBitmap32();
  for (const batch of await loadRows(run.inputs.deleted!)) {
    const [positions] = batch.columns;
    if (positions?.layout === "fixed") bitmap.addMany(Uint32Array.from(positions.values as Int32Array));
  }
  bitmap.runOptimize();
  const bytes = bitmap.serialize("portable");
  bitmap.dispose();
  const rowCount = Number(run.params.rowCount);
  const mask = await run.time(() => {
    for (let repeat = 1; repeat < REPEATS; repeat++) toMask(bytes, rowCount);
    return toMask(bytes, rowCount);
  });
  const schema = parseSchema("position int");
  const found = fixedColumn(schema.fields[0]!.type, bitsToIndices(mask, rowCount));
  await saveRows([{ schema, rowCount: found.length, columns: [found] }], run.folder);
}

async function roaringWasm(run: Run): Promise<void> {
  const { RoaringBitmap32 } = await import("roaring-wasm");
  await applyVector(run, (bytes, rowCount) => {
    const bitmap = RoaringBitmap32.deserialize(bytes, "portable");
    const positions = bitmap.toUint32Array();
    bitmap.dispose();
    const mask = new Uint8Array((rowCount + 7) >>> 3);
    for (let index = 0; index < positions.length; index++) {
      const row = positions[index]!;
      mask[row >>> 3]! |= 1 << (row & 7);
    }
    return mask;
  });
}

const OPERATIONS = ["union", "intersection", "load"] as const;

/** Sorted positions, spread over 31 bits. Every fourth is in both sets. */
function sparseSet(count: number, seed: number): Uint32Array {
  const scatter = (value: number): number => Math.imul(Math.imul(value, 0x9e3779b1) ^ (value >>> 7), 0x85ebca6b) >>> 1;
  return Uint32Array.from({ length: count }, (_, at) => scatter(at % 4 === 0 ? at : at + seed * count)).sort();
}

interface Library<Bitmap> {
  load(bytes: Uint8Array): Bitmap;
  union(left: Bitmap, right: Bitmap): Bitmap;
  intersection(left: Bitmap, right: Bitmap): Bitmap;
  free(bitmap: Bitmap): void;
  members(bitmap: Bitmap): Iterable<number>;
}

async function timeSparse<Bitmap>({ params, folder, time }: Run, library: Library<Bitmap>): Promise<void> {
  const sets = [1, 2].map((seed) => sparseSet(Number(params.count), seed));
  const bytes = sets.map((set) => Roaring32.from(set).serialize());
  const [left, right] = bytes.map((each) => library.load(each)) as [Bitmap, Bitmap];
  const operation = params.operation as (typeof OPERATIONS)[number];
  const once = (): Bitmap => (operation === "load" ? library.load(bytes[0]!) : library[operation](left, right));
  const result = await time(() => {
    for (let repeat = 1; repeat < REPEATS; repeat++) library.free(once());
    return once();
  });
  const [first, second] = sets.map((set) => new Set(set)) as [Set<number>, Set<number>];
  const expected =
    operation === "union"
      ? new Set([...first, ...second])
      : new Set([...first].filter((value) => operation === "load" || second.has(value)));
  const found = [...library.members(result)];
  const wrong = found.filter((value) => !expected.has(value)).length + Math.abs(expected.size - found.length);
  await saveRows([batchFromRows([{ wrong }], parseSchema("wrong int"))], folder);
}

async function sparseInWasm(run: Run): Promise<void> {
  const { RoaringBitmap32: Bitmap } = await import("roaring-wasm");
  await timeSparse(run, {
    load: (bytes) => Bitmap.deserialize(bytes, "portable"),
    union: (left, right) => Bitmap.or(left, right),
    intersection: (left, right) => Bitmap.and(left, right),
    free: (bitmap) => void bitmap.dispose(),
    members: (bitmap) => bitmap.toUint32Array(),
  });
}

function sparseCase(operation: (typeof OPERATIONS)[number], size: number): Case {
  return {
    name: `roaring-${operation}`,
    inputs: {},
    params: { operation, count: scaled(500_000, size, 1000) },
    backEnd: "off",
    varve: (run) =>
      timeSparse(run, {
        load: Roaring32.deserialize,
        union: (left, right) => left.union(right),
        intersection: (left, right) => left.intersection(right),
        free: () => {},
        members: (bitmap) => bitmap,
      }),
    peers: [{ name: "roaring-wasm", target: 1, routes: [sparseInWasm] }],
    check: { kind: "rows", sql: "SELECT 0 AS wrong" },
  };
}

export const roaringCases: Cases = (size) => [
  ...OPERATIONS.map((operation) => sparseCase(operation, size)),
  {
    name: "roaring",
    inputs: { deleted: rows("deleted_rows", variantCount(size)) },
    params: { rowCount: variantCount(size) },
    backEnd: "off",
    varve: (run) => applyVector(run, (bytes, rowCount) => Roaring32.deserialize(bytes).toMask(0, rowCount)),
    peers: [{ name: "roaring-wasm", target: 1, routes: [roaringWasm] }],
    check: { kind: "rows", sql: "FROM deleted" },
  },
];
