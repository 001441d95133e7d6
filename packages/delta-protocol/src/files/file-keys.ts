import {
  type Bitmap,
  type Column,
  clearBit,
  decodeUtf8,
  encodeUtf8,
  getBit,
  isValid,
  newBitmap,
  setBit,
  valueAt,
} from "@varve/columnar";
import { fileKey } from "../actions/logical-file.ts";
import { canonicalPath } from "../actions/paths.ts";
import { bytesEqual, descend, hashBytes, presentRows, textView } from "../columns.ts";

/** A set of logical files, against which a checkpoint's rows are tested without making a string for each. */
export class FileKeys {
  readonly #keys: ReadonlySet<string>;
  /** One bit for each hash of a path. A row whose bit is clear is not in the set. */
  readonly #filter: Bitmap;
  readonly #mask: number;

  /** @param keys Results of `fileKey`. */
  constructor(keys: Iterable<string>) {
    this.#keys = new Set(keys);
    this.#mask = 2 ** Math.min(28, Math.max(16, 40 - Math.clz32(this.#keys.size))) - 1;
    this.#filter = newBitmap(this.#mask + 1);
    for (const key of this.#keys) {
      const path = encodeUtf8(key.split("\0", 1)[0]!);
      setBit(this.#filter, hashBytes(path, 0, path.length) & this.#mask);
    }
  }

  /** The rows of an `add` or `remove` column that hold a file which is not in the set. */
  rowsOutside(files: Column): Bitmap {
    const paths = descend(files, ["path"]);
    if (paths === undefined) return newBitmap(files.length);
    if (this.#keys.size === 0) return presentRows(paths);
    const rows = Uint8Array.from(presentRows(paths));
    const { data, offsets, indices } = textView(paths, "path");
    const [kinds, places, positions] = ["storageType", "pathOrInlineDv", "offset"].map((name) =>
      descend(files, ["deletionVector", name]),
    );
    const scheme = encodeUtf8("file:/");
    for (let row = 0; row < files.length; row++) {
      if (!getBit(rows, row)) continue;
      const slot = indices === undefined ? row : indices[row]!;
      const end = offsets[slot + 1]!;
      let start = offsets[slot]!;
      if (end - start > 6 && data[start + 4] === 0x3a && bytesEqual(data, start, start + 6, scheme)) {
        const logged = decodeUtf8(data, start, Math.min(end, start + 8));
        start += logged.length - canonicalPath(logged).length;
      }
      if (!getBit(this.#filter, hashBytes(data, start, end) & this.#mask)) continue;
      const deletionVector =
        kinds !== undefined && places !== undefined && isValid(kinds, row) && valueAt(kinds, row) !== ""
          ? {
              storageType: String(valueAt(kinds, row)),
              pathOrInlineDv: String(valueAt(places, row)),
              offset: positions !== undefined && isValid(positions, row) ? Number(valueAt(positions, row)) : undefined,
            }
          : undefined;
      if (this.#keys.has(fileKey({ path: decodeUtf8(data, start, end), deletionVector }))) clearBit(rows, row);
    }
    return rows;
  }
}
