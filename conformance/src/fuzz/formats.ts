import {
  batchToRows,
  decodeVariant,
  encodeVariant,
  fromArrow,
  readArrow,
  toArrowBytes,
  variantToJson,
} from "@varve/columnar";
import {
  DeletionVectorFileBuilder,
  decodeDeletionVector,
  decodeZ85,
  encodeZ85,
  inlineDeletionVector,
  type Roaring,
  Roaring32,
  Roaring64,
} from "@varve/deletion-vectors";
import { withLz4Buffers } from "./arrow-lz4.ts";
import { mutateBytes, mutateWithin } from "./mutate.ts";
import { COLUMN_NAMES, sampleBatch, VARIANT_VALUES } from "./samples.ts";
import { COLUMN_CODES, DATA_CODES, DECODED_BYTES, type Target } from "./target.ts";

export const arrow: Target = {
  codes: [...COLUMN_CODES, "INVALID_VALUE", "COLUMN_TOO_LARGE"],
  quickCases: 1500,
  async prepare() {
    const batches = [sampleBatch(COLUMN_NAMES, 3), ...COLUMN_NAMES.map((name) => sampleBatch([name], 9))];
    const streams: Uint8Array[] = await Promise.all(batches.map((batch) => toArrowBytes([batch, batch])));
    for (const name of ["l", "s"]) streams.push(withLz4Buffers(await toArrowBytes([sampleBatch([name], 100)])));
    // A sample that is not valid to begin with would test nothing.
    for (const stream of streams) fromArrow(stream);
    const options = { maxBytes: DECODED_BYTES };
    return (random) => {
      const stream = random.pick(streams);
      const input = random.chance(0.8) ? mutateWithin(random, stream, 0, stream.length) : mutateBytes(random, stream);
      const cut = random.below(2 * input.length);
      const run = async (): Promise<void> => {
        const read =
          cut < input.length
            ? readArrow([input.subarray(0, cut), input.subarray(cut)], options)
            : fromArrow(input, options);
        for await (const batch of read) if (batch.rowCount < 1000) batchToRows(batch);
      };
      return { input, run };
    };
  },
};

/** A bitmap that was accepted must be a sound one. */
function use<Set extends Roaring>(rows: Set, reread: (rows: Set) => Set): void {
  rows.toMask(0, 200_000);
  if (
    !reread(rows).equals(rows) ||
    !rows.difference(rows.clone()).isEmpty ||
    (!rows.isEmpty && !rows.has(rows.maximum!))
  )
    throw new Error("An accepted bitmap contradicts itself.");
}

export const roaring: Target = {
  codes: DATA_CODES,
  quickCases: 1000,
  async prepare() {
    const fillings: (<Set extends Roaring>(rows: Set) => Set)[] = [
      (rows) => rows.addMany([0, 5, 65535, 65536, 2 ** 31]),
      (rows) => rows.addRange(10, 300_000).addMany([400_000, 400_002]),
      (rows) => rows.addRange(3, 90).addRange(100, 200),
      (rows) => rows.addMany(Array.from({ length: 5000 }, (_, index) => index * 3)),
    ];
    const narrow = fillings.map((fill) => fill(new Roaring32()).serialize());
    const sets = fillings.map((fill) => fill(new Roaring64()).add(2 ** 33));
    const use64 = (rows: Roaring64): void => use(rows, (set) => Roaring64.deserialize(set.serialize()));
    return (random) => {
      const form = random.pick(["32", "64", "inline", "file"]);
      if (form === "32") {
        const input = mutateBytes(random, random.pick(narrow));
        return { input, run: () => use(Roaring32.deserialize(input), (set) => Roaring32.deserialize(set.serialize())) };
      }
      const rows = random.pick(sets);
      if (form === "64") {
        const input = mutateBytes(random, rows.serialize());
        const layout = random.pick(["portable", "portable", "dense"]);
        return { input, run: () => use64(Roaring64.deserialize(input, layout)) };
      }
      if (form === "inline") {
        const valid = inlineDeletionVector(rows);
        const input = mutateBytes(random, decodeZ85(valid.pathOrInlineDv, valid.sizeInBytes));
        const descriptor = { ...valid, pathOrInlineDv: encodeZ85(input), sizeInBytes: input.length };
        return { input, run: () => use64(decodeDeletionVector(descriptor)) };
      }
      const file = new DeletionVectorFileBuilder(random.uuid());
      const descriptor = file.add(rows);
      const valid = file.toBytes();
      const input = mutateWithin(random, valid, 0, valid.length);
      return { input, run: () => use64(decodeDeletionVector(descriptor, input)) };
    };
  },
};

export const variant: Target = {
  codes: DATA_CODES,
  quickCases: 1500,
  async prepare() {
    const encoded = VARIANT_VALUES.map(encodeVariant);
    return (random) => {
      const valid = random.pick(encoded);
      const part = random.pick(["metadata", "value", "value"]);
      const input = mutateBytes(random, valid[part]);
      const [metadata, value] = part === "value" ? [valid.metadata, input] : [input, valid.value];
      const run = random.pick([() => decodeVariant(metadata, value), () => JSON.parse(variantToJson(metadata, value))]);
      return { input, run };
    };
  },
};
