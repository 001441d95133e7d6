import { bitsToIndices, fixedColumn, parseSchema } from "@varve/columnar";
import { Roaring32 } from "@varve/deletion-vectors";
import { loadRows, saveRows } from "../arrow-files.ts";
import type { Cases, Run } from "../case.ts";
import { rows, variantCount } from "../datasets.ts";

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

export const roaringCases: Cases = (size) => [
  {
    name: "roaring",
    inputs: { deleted: rows("deleted_rows", variantCount(size)) },
    params: { rowCount: variantCount(size) },
    addonOff: true,
    varve: (run) => applyVector(run, (bytes, rowCount) => Roaring32.deserialize(bytes).toMask(0, rowCount)),
    peers: [{ name: "roaring-wasm", target: 1, routes: [roaringWasm] }],
    check: { kind: "rows", sql: "FROM deleted" },
  },
];
