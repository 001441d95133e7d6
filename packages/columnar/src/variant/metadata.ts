import { VarveError } from "@varve/base";
import { decodeUtf8, encodeUtf8 } from "../utf8.ts";
import { damaged, readUnsigned, unsignedSize, writeUnsigned } from "./format.ts";

const VERSION = 1;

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

/** The metadata in which each name's id is its position. */
export function encodeVariantMetadata(names: readonly string[]): Uint8Array {
  const encoded = names.map(encodeUtf8);
  const total = encoded.reduce((sum, name) => sum + name.length, 0);
  const offsetSize = unsignedSize(Math.max(total, names.length));
  const namesStart = 1 + (names.length + 2) * offsetSize;
  const bytes = new Uint8Array(namesStart + total);
  bytes[0] = VERSION | ((offsetSize - 1) << 6);
  let at = writeUnsigned(bytes, 1, offsetSize, names.length) + offsetSize;
  let end = 0;
  for (const name of encoded) {
    bytes.set(name, namesStart + end);
    end += name.length;
    at = writeUnsigned(bytes, at, offsetSize, end);
  }
  return bytes;
}
