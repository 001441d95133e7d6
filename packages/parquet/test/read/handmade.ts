import { FILE_META_DATA } from "../../src/format/footer.ts";
import { PAGE_HEADER } from "../../src/format/page.ts";
import { decodeThrift } from "../../src/thrift/decode.ts";
import { encodeThrift } from "../../src/thrift/encode.ts";

const MAGIC = [...Buffer.from("PAR1")];

export const int32 = (...values) => [...new Uint8Array(Int32Array.from(values).buffer)];
export const int64 = (...values) => [...new Uint8Array(BigInt64Array.from(values).buffer)];
export const byteArrays = (...values) =>
  values.flatMap((value) => [...int32(Buffer.from(value).length), ...Buffer.from(value)]);
export const varint = (value) =>
  value < 128 ? [Number(value)] : [Number(BigInt(value) & 127n) | 128, ...varint(BigInt(value) >> 7n)];

/** Packs values least significant bit first, padded with ones to a whole group of `group`. */
export function packed(values, width, group = 8) {
  const count = Math.ceil(values.length / group) * group;
  let bits = 0n;
  for (let i = 0; i < count; i++) bits |= BigInt.asUintN(width, BigInt(values[i] ?? -1)) << BigInt(i * width);
  return Array.from({ length: (count * width) / 8 }, (_, i) => Number((bits >> BigInt(8 * i)) & 255n));
}

/** Levels as runs of one. */
export const runs = (...levels) => levels.flatMap((level) => [2, level]);
export const v1Levels = (...levels) => [...int32(2 * levels.length), ...runs(...levels)];

function page(type, body, details) {
  const header = { type, compressedPageSize: body.length, uncompressedPageSize: body.length, ...details };
  return [...encodeThrift(PAGE_HEADER, header), ...body];
}

export function dataPage(numValues, body, encoding = "PLAIN", levels = "RLE") {
  const dataPageHeader = { numValues, encoding, definitionLevelEncoding: levels, repetitionLevelEncoding: levels };
  return page("DATA_PAGE", body, { dataPageHeader });
}

export function dataPageV2(numValues, definitions, values, isCompressed) {
  const counts = { numValues, numRows: numValues, numNulls: 0 };
  const lengths = { definitionLevelsByteLength: definitions.length, repetitionLevelsByteLength: 0 };
  const dataPageHeaderV2 = { ...counts, ...lengths, encoding: "PLAIN", isCompressed };
  return page("DATA_PAGE_V2", [...definitions, ...values], { dataPageHeaderV2 });
}

export function dictionaryPage(numValues, body) {
  return page("DICTIONARY_PAGE", body, { dictionaryPageHeader: { numValues, encoding: "PLAIN" } });
}

function withFooter(data, metadata) {
  const footer = encodeThrift(FILE_META_DATA, metadata);
  return Buffer.concat([Uint8Array.from(data), footer, Uint8Array.from([...int32(footer.length), ...MAGIC])]);
}

/** A file with one field of one leaf, whose elements are named `a` and required unless they say otherwise. */
export function fileOf(elements, numRows, pages, { chunk = {}, footer = {} } = {}) {
  const schema = [elements].flat().map((element) => ({ name: "a", repetitionType: "REQUIRED", ...element }));
  const data = pages.flat();
  const sizes = { totalUncompressedSize: data.length, totalCompressedSize: data.length };
  const basics = { type: schema.at(-1).type, encodings: [], pathInSchema: ["a"], codec: "uncompressed" };
  const metaData = { ...basics, ...sizes, numValues: numRows, dataPageOffset: 4, ...chunk };
  return withFooter([...MAGIC, ...data], {
    version: 1,
    schema: [{ name: "root", numChildren: 1 }, ...schema],
    numRows,
    rowGroups: [{ columns: [{ fileOffset: 0, metaData }], totalByteSize: data.length, numRows }],
    ...footer,
  });
}

/** The same file after `edit` has changed its footer. */
export function editFooter(bytes, edit) {
  const start = bytes.length - 8 - Buffer.from(bytes).readUInt32LE(bytes.length - 8);
  const metadata = decodeThrift(FILE_META_DATA, bytes, start).value;
  edit(metadata);
  return withFooter(bytes.subarray(0, start), metadata);
}

/** A source that records its requests. */
export function counted(bytes) {
  const requests = [];
  const read = async (offset, length) => {
    requests.push({ offset, length });
    return bytes.slice(offset, offset + length);
  };
  return { length: bytes.length, read, requests };
}
