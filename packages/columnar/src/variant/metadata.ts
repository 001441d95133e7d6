import { VarveError } from "@varve/base";
import { decodeUtf8, encodeUtf8, writeUtf8 } from "../utf8.ts";
import { damaged, readUnsigned, unsignedSize, writeUnsigned } from "./format.ts";

const VERSION = 1;
/** Short names are encoded here, which spares a buffer for each. */
const SCRATCH = /* @__PURE__ */ new Uint8Array(1024);

/** A variant's dictionary of field names, which are decoded as they are needed. It borrows `bytes`. */
export class VariantMetadata {
  readonly size: number;
  /** Where the dictionary ends, which may be before the end of `bytes`. */
  readonly byteLength: number;
  readonly #bytes: Uint8Array;
  readonly #offsetSize: number;
  readonly #namesStart: number;
  readonly #names: string[] = [];
  #ids: Map<string, number> | undefined;

  constructor(bytes: Uint8Array) {
    const header = readUnsigned(bytes, 0, 1);
    const version = header & 0x0f;
    if (version !== VERSION) {
      const message = `A variant has version ${version}, and only version ${VERSION} is supported.`;
      throw new VarveError("UNSUPPORTED_FEATURE", message, { version });
    }
    this.#bytes = bytes;
    this.#offsetSize = (header >>> 6) + 1;
    this.size = readUnsigned(bytes, 1, this.#offsetSize);
    this.#namesStart = 1 + (this.size + 2) * this.#offsetSize;
    this.byteLength = this.#startOf(this.size);
    if (this.byteLength > bytes.length) throw damaged("its metadata is cut short");
  }

  nameOf(id: number): string {
    const known = this.#names[id];
    if (known !== undefined) return known;
    if (!(id < this.size)) throw damaged(`field id ${id} is not among its ${this.size} names`);
    const start = this.#startOf(id);
    const end = this.#startOf(id + 1);
    if (start > end || end > this.byteLength) throw damaged("the offsets of its names are out of order");
    this.#names[id] = decodeUtf8(this.#bytes, start, end);
    return this.#names[id];
  }

  /** The id of a name, or undefined if the dictionary lacks it. */
  idOf(name: string): number | undefined {
    this.#ids ??= new Map(Array.from({ length: this.size }, (_, id) => [this.nameOf(id), id]));
    return this.#ids.get(name);
  }

  #startOf(id: number): number {
    return this.#namesStart + readUnsigned(this.#bytes, 1 + (id + 1) * this.#offsetSize, this.#offsetSize);
  }
}

function byteLengthOf(name: string): number {
  return 3 * name.length <= SCRATCH.length ? writeUtf8(name, SCRATCH, 0) : encodeUtf8(name).length;
}

/** The metadata in which each name's id is its position. */
export function encodeVariantMetadata(names: readonly string[]): Uint8Array {
  const total = names.reduce((sum, name) => sum + byteLengthOf(name), 0);
  const offsetSize = unsignedSize(Math.max(total, names.length));
  const namesStart = 1 + (names.length + 2) * offsetSize;
  const bytes = new Uint8Array(namesStart + total);
  bytes[0] = VERSION | ((offsetSize - 1) << 6);
  let at = writeUnsigned(bytes, 1, offsetSize, names.length) + offsetSize;
  let end = namesStart;
  for (const name of names) {
    end = writeUtf8(name, bytes, end);
    at = writeUnsigned(bytes, at, offsetSize, end - namesStart);
  }
  return bytes;
}
