import { crc32 } from "@varve/base";
import {
  type DeletionVectorDescriptor,
  type DeletionVectorLocation,
  FRAME_BYTES,
  locateDeletionVector,
} from "./descriptor.ts";
import { corrupt, DeletionVectorError } from "./errors.ts";
import { Roaring64 } from "./roaring.ts";
import { decodeZ85 } from "./z85.ts";

export const FILE_VERSION = 1;
export const PORTABLE_MAGIC = 1681511377;
const DENSE_MAGIC = 1681511376;

/**
 * Decodes a vector into row positions, counted from zero across the whole data file.
 * @param bytes Exactly the range that `locateDeletionVector` gave. An inline vector needs none.
 * @throws {DeletionVectorError} CORRUPT_DATA if its length, checksum, structure or cardinality is wrong.
 */
export function decodeDeletionVector(descriptor: DeletionVectorDescriptor, bytes?: Uint8Array): Roaring64 {
  const location = locateDeletionVector(descriptor);
  try {
    const data = location
      ? unframe(descriptor, location, bytes)
      : decodeZ85(descriptor.pathOrInlineDv, descriptor.sizeInBytes);
    const rows = decodeData(data);
    if (rows.cardinality === descriptor.cardinality) return rows;
    throw damaged(`it holds ${rows.cardinality} rows, but the log says ${descriptor.cardinality}`);
  } catch (error) {
    if (!(error instanceof DeletionVectorError) || error.code !== "CORRUPT_DATA") throw error;
    const subject = location ? `The deletion vector in ${location.path}` : "An inline deletion vector";
    throw corrupt(subject, String(error.reason), { path: location?.path, descriptor });
  }
}

function damaged(reason: string): DeletionVectorError {
  return corrupt("The deletion vector", reason);
}

function unframe(
  { sizeInBytes }: DeletionVectorDescriptor,
  { path, start, end }: DeletionVectorLocation,
  bytes: Uint8Array | undefined,
): Uint8Array {
  if (bytes === undefined || bytes.length > end - start) {
    const message = `This deletion vector is stored in a file; pass exactly bytes ${start} up to ${end} of ${path}.`;
    throw new DeletionVectorError("INVALID_VALUE", message, { path, start, end });
  }
  if (bytes.length < end - start) throw damaged("its file is cut short");
  // 1 if the range includes the file's version byte, and else 0.
  const lengthAt = bytes.length - sizeInBytes - FRAME_BYTES;
  if (lengthAt > 0 && bytes[0] !== FILE_VERSION) {
    const message = `${path} has format version ${bytes[0]}, and only 1 is supported. It is damaged, or from a newer writer.`;
    throw new DeletionVectorError("UNSUPPORTED_FEATURE", message, { path, version: bytes[0] });
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const storedSize = view.getUint32(lengthAt);
  if (storedSize !== sizeInBytes) throw damaged(`its length is ${storedSize}, but the log says ${sizeInBytes}`);
  const data = bytes.subarray(lengthAt + 4, -4);
  if (crc32(data) !== view.getUint32(bytes.length - 4)) throw damaged("its checksum does not match");
  return data;
}

function decodeData(data: Uint8Array): Roaring64 {
  if (data.length < 4) throw damaged("it is cut short");
  const magic = new DataView(data.buffer, data.byteOffset, 4).getUint32(0, true);
  if (magic !== PORTABLE_MAGIC && magic !== DENSE_MAGIC) throw damaged(`its magic number, ${magic}, is not Delta's`);
  return Roaring64.deserialize(data.subarray(4), magic === DENSE_MAGIC ? "dense" : "portable");
}

/**
 * Fetches and decodes a vector.
 * @param read Gives a range of a file, by a path that is spelled as the log spells those of data files.
 */
export async function readDeletionVector(
  descriptor: DeletionVectorDescriptor,
  read: (loggedPath: string, start: number, end: number) => Uint8Array | Promise<Uint8Array>,
): Promise<Roaring64> {
  const place = locateDeletionVector(descriptor);
  const loggedPath = place && (place.uri ?? place.path.split("/").map(encodeURIComponent).join("/"));
  return decodeDeletionVector(descriptor, place && (await read(loggedPath!, place.start, place.end)));
}
