import { batchFromRows, batchToRows, concatBytes, hasCode, newBitmap, parseSchema, setBit } from "@varve/columnar";
import { kernelsFor, loadNative, loadWasm } from "@varve/native";
import { openParquet, type WriterOptions, writeParquet } from "@varve/parquet";
import { mutateBytes, mutateWithin } from "./mutate.ts";
import { COLUMN_NAMES, sampleBatch } from "./samples.ts";
import { type Case, COLUMN_CODES, DATA_CODES, DECODED_BYTES, type Target } from "./target.ts";

const limits = { footerBytes: DECODED_BYTES, pageBytes: DECODED_BYTES, decodedBytes: DECODED_BYTES };
const MAGIC_BYTES = 4;
const TRAILER_BYTES = 8;

function footerStart(file: Uint8Array): number {
  return (
    file.length -
    TRAILER_BYTES -
    new DataView(file.buffer, file.byteOffset).getUint32(file.length - TRAILER_BYTES, true)
  );
}

const BACK_ENDS = [kernelsFor("off"), ...[loadNative(), await loadWasm()].flatMap(({ kernels }) => kernels ?? [])];

function reading(input: Uint8Array, isSelective: boolean): Case {
  const read = async (kernels: (typeof BACK_ENDS)[number]): Promise<void> => {
    const file = await openParquet(input, { limits, kernels });
    for (const [rowGroup, { rowCount }] of file.rowGroups.entries()) {
      for (const { name } of file.schema.fields) {
        const bounds = file.rowGroupBounds([name]);
        await file.pageBounds(rowGroup, [name]);
        const bloom = await file.bloomFilter(rowGroup, [name]);
        if (bounds) bloom?.mayContain(bounds.min);
      }
      const selection = isSelective && rowCount > 0 && rowCount < 1000 ? newBitmap(rowCount) : undefined;
      if (selection) for (const row of [rowCount >> 1, rowCount - 1]) setBit(selection, row);
      for (const batch of await file.readRowGroup(rowGroup, { selection }))
        if (batch.rowCount < 1000) batchToRows(batch);
    }
  };
  /** Each back end has its turn. One that has failed inside comes before any refusal. */
  const run = async (): Promise<void> => {
    const errors: unknown[] = [];
    for (const kernels of BACK_ENDS) await read(kernels).catch((error) => errors.push(error));
    if (errors.length > 0) throw errors.find((error) => !hasCode(error, ...COLUMN_CODES)) ?? errors[0];
  };
  return { input, run };
}

function filesOfEachColumn(variations: readonly WriterOptions[]): Promise<Uint8Array[]> {
  return Promise.all(
    COLUMN_NAMES.flatMap((name) => variations.map((options) => writeParquet([sampleBatch([name])], options))),
  );
}

/** Footers, page indexes and bloom filters. */
export const thrift: Target = {
  codes: COLUMN_CODES,
  quickCases: 1500,
  async prepare() {
    const options = { compression: "uncompressed", rowGroupRows: 25, pageRows: 10 } as const;
    const files = [
      ...(await filesOfEachColumn([options])),
      await writeParquet([sampleBatch(["l", "s"])], { ...options, columns: [{ column: "s", bloomFilter: true }] }),
    ];
    return (random) => {
      const file = random.pick(files);
      const start = footerStart(file);
      if (random.chance(0.3)) return reading(mutateWithin(random, file, Math.max(0, start - 250), start), true);
      const footer = mutateBytes(random, file.subarray(start, -TRAILER_BYTES));
      const length = new Uint8Array(Uint32Array.of(footer.length).buffer);
      return reading(
        concatBytes([file.subarray(0, start), footer, length, file.subarray(-MAGIC_BYTES)]),
        random.chance(0.3),
      );
    };
  },
};

function damagingPages(files: readonly Uint8Array[]): Awaited<ReturnType<Target["prepare"]>> {
  return (random) => {
    const file = random.pick(files);
    return reading(mutateWithin(random, file, MAGIC_BYTES, footerStart(file)), random.chance(0.3));
  };
}

const ENCODINGS = [
  "PLAIN",
  "DELTA_BINARY_PACKED",
  "DELTA_LENGTH_BYTE_ARRAY",
  "DELTA_BYTE_ARRAY",
  "BYTE_STREAM_SPLIT",
] as const;

/** Page headers, levels and every encoding of values, with no compression to hide them. */
export const pages: Target = {
  codes: DATA_CODES,
  quickCases: 1500,
  async prepare() {
    const variations = ([1, 2] as const).flatMap((pageVersion) =>
      [undefined, ...ENCODINGS].map((encoding) => ({
        compression: "uncompressed" as const,
        pageIndex: false,
        pageRows: 25,
        pageVersion,
        encoding,
      })),
    );
    return damagingPages(await filesOfEachColumn(variations));
  },
};

/** One large page in each codec, so that most damage falls on the compressed stream. */
export const codecs: Target = {
  codes: DATA_CODES,
  quickCases: 1500,
  async prepare() {
    const rows = Array.from({ length: 60 }, (_, row) => ({ s: `${"abc".repeat(row % 30)}${(row * 7919) ** 2}` }));
    const batch = batchFromRows(rows, parseSchema("s string not null"));
    const names = ["snappy", "gzip", "zstd", "lz4_raw", "brotli"] as const;
    return damagingPages(
      await Promise.all(
        names.map((codec) => writeParquet([batch], { compression: codec, dictionary: false, pageIndex: false })),
      ),
    );
  },
};
