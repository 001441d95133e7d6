import { corrupt, DeletionVectorError } from "./errors.ts";
import { decodeZ85, encodeZ85 } from "./z85.ts";

/** The `deletionVector` field of an `add` or `remove` action. */
export interface DeletionVectorDescriptor {
  /** `i` for inline, `u` for a file under the table's root, `p` for a file at an absolute path. */
  readonly storageType: string;
  readonly pathOrInlineDv: string;
  /** Where the vector's length field lies in its file. Absent for an inline vector. */
  readonly offset?: number | undefined;
  /** The size of the data alone, without its length and checksum. */
  readonly sizeInBytes: number;
  readonly cardinality: number;
}

/** The bytes to fetch for a vector that is stored in a file. */
export interface DeletionVectorLocation {
  /** Ready to use: it needs no percent-decoding. It comes from the log, so it may lead outside the table. */
  readonly path: string;
  /** For storage type `p`, the absolute URI as logged. Undefined when `path` is relative to the table's root. */
  readonly uri: string | undefined;
  readonly start: number;
  /** Exclusive. */
  readonly end: number;
}

export const FIRST_OFFSET = 1;
/** The length before a vector's data, and the checksum after it. */
export const FRAME_BYTES = 8;
const ENCODED_UUID_LENGTH = 20;

/** With the data file's path, this identifies a logical file in the log. */
export function deletionVectorId({ storageType, pathOrInlineDv, offset }: DeletionVectorDescriptor): string {
  return `${storageType}${pathOrInlineDv}${typeof offset === "number" ? `@${offset}` : ""}`;
}

/** Where a vector is stored, or undefined for an inline one. The first vector's range includes the file's version. */
export function locateDeletionVector(descriptor: DeletionVectorDescriptor): DeletionVectorLocation | undefined {
  const { storageType, pathOrInlineDv, sizeInBytes, cardinality } = descriptor;
  if (storageType !== "i" && storageType !== "u" && storageType !== "p") {
    const message = `Deletion vectors of storage type "${storageType}" are not supported; only "i", "u" and "p" are.`;
    throw new DeletionVectorError("UNSUPPORTED_FEATURE", message, { storageType });
  }
  const offset = descriptor.offset ?? FIRST_OFFSET;
  for (const [name, value] of Object.entries({ offset, sizeInBytes, cardinality })) {
    if (!Number.isSafeInteger(value) || value < 0) throw damaged(descriptor, `its ${name} is ${value}`);
  }
  if (storageType === "i") return undefined;
  const range = { start: offset === FIRST_OFFSET ? 0 : offset, end: offset + sizeInBytes + FRAME_BYTES };
  if (storageType === "u") return { path: relativePath(descriptor), uri: undefined, ...range };
  try {
    return { path: decodeURIComponent(pathOrInlineDv), uri: pathOrInlineDv, ...range };
  } catch {
    throw damaged(descriptor, "its path is not a valid URI");
  }
}

function damaged(descriptor: DeletionVectorDescriptor, reason: string): DeletionVectorError {
  return corrupt("A deletion vector's descriptor in the log", reason, { descriptor });
}

function relativePath(descriptor: DeletionVectorDescriptor): string {
  const text = descriptor.pathOrInlineDv;
  if (text.length < ENCODED_UUID_LENGTH) throw damaged(descriptor, "it is too short to hold a UUID");
  const hex = Array.from(decodeZ85(text.slice(-ENCODED_UUID_LENGTH)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  return filePath(text.slice(0, -ENCODED_UUID_LENGTH), hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"));
}

export function filePath(prefix: string, uuid: string): string {
  const directory = prefix === "" || prefix.endsWith("/") ? prefix : `${prefix}/`;
  return `${directory}deletion_vector_${uuid.toLowerCase()}.bin`;
}

export function encodeUuid(uuid: string): string {
  if (!/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(uuid)) {
    throw new DeletionVectorError("INVALID_VALUE", `"${uuid}" is not a UUID; use crypto.randomUUID().`, { uuid });
  }
  return encodeZ85(Uint8Array.from(uuid.match(/[0-9a-f]{2}/gi)!, (pair) => Number.parseInt(pair, 16)));
}
