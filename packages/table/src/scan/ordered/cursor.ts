// A cursor names a version, and the place in a file of the last row given. It holds no value of that row.
import { crc32 } from "@varve/base";
import { encodeUtf8 } from "@varve/columnar";
import { invalidOption } from "../../support/options.ts";

export interface Cursor {
  readonly version: number;
  /** Tells the query, and the table, from others. */
  readonly query: number;
  /** From its path, which may itself hold partition values. */
  readonly file: number;
  readonly rowGroup: number;
  readonly row: number;
}

export function fingerprintOf(parts: readonly unknown[]): number {
  return crc32(encodeUtf8(JSON.stringify(parts))) >>> 0;
}

/** 48 bits, so that no two files of a table are likely to share them. */
export function idOf(path: string): number {
  const bytes = encodeUtf8(path);
  return (crc32(bytes) >>> 0) * 0x10000 + (crc32(bytes.toReversed()) & 0xffff);
}

export function formatCursor({ version, query, file, rowGroup, row }: Cursor): string {
  return [version, query, file, rowGroup, row].map((number) => number.toString(36)).join("-");
}

export function wrongCursor(): Error {
  return invalidOption("after", "a cursor that a page of this table gave, with the same where and orderBy");
}

export function parseCursor(text: string): Cursor {
  if (typeof text !== "string" || !/^[\da-z]{1,10}(-[\da-z]{1,10}){4}$/.test(text)) throw wrongCursor();
  const [version, query, file, rowGroup, row] = text.split("-").map((part) => Number.parseInt(part, 36));
  return { version: version!, query: query!, file: file!, rowGroup: rowGroup!, row: row! };
}
