// Avro container files of one block. avsc encodes the records; its own containers would drop Iceberg's field ids.
import { VarveError } from "@varve/base";
import { concatBytes, encodeUtf8 } from "@varve/columnar";
import type * as Avsc from "avsc";
import { deflateSync, inflateSync } from "fflate";

const MAGIC = "Obj\x01";
const SYNC = { type: "fixed", name: "Sync", size: 16 };
const HEADER = record("Header", {
  magic: { type: "fixed", name: "Magic", size: 4 },
  meta: { type: "map", values: "bytes" },
  sync: SYNC,
});
const BLOCK = record("Block", { count: "long", data: "bytes", sync: SYNC });

let library: typeof Avsc | undefined;
/** Compiling a type costs more than writing a small file. */
const types = new Map<string, Avsc.Type>();
const MAX_KEPT_TYPES = 32;

function record(name: string, fields: Readonly<Record<string, unknown>>): object {
  return { type: "record", name, fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })) };
}

/** avsc needs Node's own modules, so it is required at run time, where a bundler for the browser does not see it. */
function avro(): typeof Avsc {
  try {
    // A CommonJS bundle has no `import.meta.url`.
    library ??= globalThis.process.getBuiltinModule("node:module").createRequire(import.meta.url ?? __filename)(
      "avsc",
    ) as typeof Avsc;
    return library;
  } catch (cause) {
    const message =
      "Writing a table with UniForm needs the avsc package, and a runtime with Node's modules. Install it beside Varve.";
    throw new VarveError("UNSUPPORTED_FEATURE", message, { access: "write", feature: "UniForm", cause });
  }
}

/** Throws where Iceberg metadata cannot be written, so that a commit can be refused before it is made. */
export function checkAvro(): void {
  avro();
}

/** Every long is a bigint. */
function typeOf(schema: object): Avsc.Type {
  const text = JSON.stringify(schema);
  const known = types.get(text);
  if (known) return known;
  const long = avro().types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer: (value: bigint) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === "bigint",
    compare: (a: bigint, b: bigint) => Number(a > b) - Number(a < b),
  });
  // The hook also catches a long that has a logical type, which the registry alone would miss.
  const typeHook = (part: unknown): Avsc.Type | undefined =>
    (part as { type?: unknown }).type === "long" ? long : undefined;
  const type = avro().Type.forSchema(schema as Avsc.Schema, { registry: { long }, typeHook, wrapUnions: "never" });
  if (types.size >= MAX_KEPT_TYPES) types.clear();
  types.set(text, type);
  return type;
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** `id` is a UUID, which serves as the file's sync marker. */
export function writeAvro(
  schema: object,
  records: readonly object[],
  metadata: Readonly<Record<string, string>>,
  id: string,
): Uint8Array {
  const type = typeOf(schema);
  const sync = Buffer.alloc(16, id.replaceAll("-", ""), "hex");
  const texts = { ...metadata, "avro.schema": JSON.stringify(schema), "avro.codec": "deflate" };
  const meta = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, asBuffer(encodeUtf8(text))]));
  const header = typeOf(HEADER).toBuffer({ magic: Buffer.from(MAGIC), meta, sync });
  if (records.length === 0) return header;
  const data = asBuffer(deflateSync(concatBytes(records.map((each) => type.toBuffer(each))), { level: 1 }));
  return concatBytes([header, typeOf(BLOCK).toBuffer({ count: BigInt(records.length), data, sync })]);
}

/** Reads a file that `writeAvro` wrote with this schema. Undefined for one that is missing or damaged. */
export function readAvro<Item>(schema: object, bytes: Uint8Array | undefined): Item[] | undefined {
  if (bytes === undefined) return undefined;
  const type = typeOf(schema);
  try {
    const { value: header, offset: start } = typeOf(HEADER).decode(asBuffer(bytes));
    if (String(header.meta["avro.schema"]) !== JSON.stringify(schema)) return undefined;
    if (start === bytes.length) return [];
    const block: { count: bigint; data: Buffer } = typeOf(BLOCK).fromBuffer(asBuffer(bytes.subarray(start)));
    const data = asBuffer(inflateSync(block.data));
    const items: Item[] = [];
    for (let at = 0; at < data.length && at >= 0; ) {
      const { value, offset } = type.decode(data, at);
      items.push(value);
      at = offset;
    }
    return items.length === Number(block.count) && items.at(-1) !== undefined ? items : undefined;
  } catch {
    return undefined;
  }
}
