import { crc32 } from "@varve/base";
import { FILE_VERSION, PORTABLE_MAGIC } from "./decode.ts";
import { type DeletionVectorDescriptor, encodeUuid, FIRST_OFFSET, FRAME_BYTES, filePath } from "./descriptor.ts";
import { DeletionVectorError } from "./errors.ts";
import { Roaring64 } from "./roaring.ts";
import { encodeZ85 } from "./z85.ts";

/** A descriptor's offset and size are signed 32-bit integers. */
const MAX_FILE_BYTES = 2 ** 31 - 1;

function encodeData(rows: Roaring64): Uint8Array {
  if (!(rows instanceof Roaring64) || (rows.maximum ?? 0) >= 2n ** 63n) {
    throw new DeletionVectorError(
      "INVALID_VALUE",
      "A deletion vector is made from a Roaring64 of positions below 2^63.",
    );
  }
  const bitmap = rows.serialize();
  const data = new Uint8Array(4 + bitmap.length);
  new DataView(data.buffer).setUint32(0, PORTABLE_MAGIC, true);
  data.set(bitmap, 4);
  return data;
}

/** A descriptor that holds its rows itself. It lives in the log, so keep it for small sets. */
export function inlineDeletionVector(rows: Roaring64): DeletionVectorDescriptor {
  const data = encodeData(rows);
  return { storageType: "i", pathOrInlineDv: encodeZ85(data), sizeInBytes: data.length, cardinality: rows.cardinality };
}

/** Gathers the vectors of many data files into one file. Store `toBytes()` at `path` before committing a descriptor. */
export class DeletionVectorFileBuilder {
  /** Relative to the table's root. */
  readonly path: string;
  readonly #encodedPath: string;
  readonly #vectors: Uint8Array[] = [];
  #byteLength = FIRST_OFFSET;

  /** @param prefix A directory under the table's root. */
  constructor(uuid: string, prefix = "") {
    if (prefix !== "" && prefix.split(/[/\\]/).some((part) => part === "" || part === "." || part === "..")) {
      const message = `"${prefix}" is not a directory under the table's root; give a plain name such as "ab".`;
      throw new DeletionVectorError("INVALID_VALUE", message, { prefix });
    }
    this.#encodedPath = prefix + encodeUuid(uuid);
    this.path = filePath(prefix, uuid);
  }

  get vectorCount(): number {
    return this.#vectors.length;
  }

  /** The file's size so far. */
  get byteLength(): number {
    return this.#byteLength;
  }

  add(rows: Roaring64): DeletionVectorDescriptor {
    const data = encodeData(rows);
    const offset = this.#byteLength;
    if (offset + data.length + FRAME_BYTES > MAX_FILE_BYTES) {
      const message = `${this.path} would pass 2 GiB; put further vectors in another file.`;
      throw new DeletionVectorError("LIMIT_EXCEEDED", message, { path: this.path, limit: MAX_FILE_BYTES });
    }
    this.#vectors.push(data);
    this.#byteLength += data.length + FRAME_BYTES;
    return {
      storageType: "u",
      pathOrInlineDv: this.#encodedPath,
      offset,
      sizeInBytes: data.length,
      cardinality: rows.cardinality,
    };
  }

  toBytes(): Uint8Array {
    const bytes = new Uint8Array(this.#byteLength);
    const view = new DataView(bytes.buffer);
    bytes[0] = FILE_VERSION;
    let offset = FIRST_OFFSET;
    for (const data of this.#vectors) {
      view.setUint32(offset, data.length);
      bytes.set(data, offset + 4);
      view.setUint32(offset + 4 + data.length, crc32(data));
      offset += data.length + FRAME_BYTES;
    }
    return bytes;
  }
}
