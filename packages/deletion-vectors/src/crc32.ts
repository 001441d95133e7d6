let table: Int32Array | undefined;

function makeTable(): Int32Array {
  return Int32Array.from({ length: 256 }, (_, byte) => {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
  });
}

export function portableCrc32(bytes: Uint8Array): number {
  table ??= makeTable();
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = table[(crc ^ bytes[i]!) & 0xff]! ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** The unsigned CRC-32 of gzip, by the runtime's own routine where it has one. */
export function crc32(bytes: Uint8Array): number {
  return globalThis.process?.getBuiltinModule?.("node:zlib").crc32?.(bytes) ?? portableCrc32(bytes);
}
