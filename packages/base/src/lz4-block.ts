/**
 * Decodes one LZ4 block into `output` from `start`, where it may refer back to what lies before. It may write up to 3
 * bytes past `room`. Returns where it ends, or -1 if the block is damaged or would end after `room`.
 */
export function expandLz4Block(input: Uint8Array, output: Uint8Array, start: number, room: number): number {
  const from = new DataView(input.buffer, input.byteOffset, input.length);
  const to = new DataView(output.buffer, output.byteOffset, output.length);
  const end = input.length;
  let at = 0;
  let out = start;
  while (at < end) {
    const token = input[at++]!;
    let size = token >>> 4;
    for (let more = size === 15; more; more = input[at++] === 255) {
      if (at >= end) return -1;
      size += input[at]!;
    }
    if (size > end - at || size > room - out) return -1;
    if (size > 96 || size + 4 > end - at) output.set(input.subarray(at, at + size), out);
    else for (let i = 0; i < size; i += 4) to.setInt32(out + i, from.getInt32(at + i, true), true);
    at += size;
    out += size;
    if (at === end) return out;
    if (at + 2 > end) return -1;
    const distance = from.getUint16(at, true);
    at += 2;
    size = (token & 15) + 4;
    for (let more = size === 19; more; more = input[at++] === 255) {
      if (at >= end) return -1;
      size += input[at]!;
    }
    if (distance === 0 || distance > out || size > room - out) return -1;
    const source = out - distance;
    if (distance >= 4) for (let i = 0; i < size; i += 4) to.setInt32(out + i, to.getInt32(source + i, true), true);
    else for (let i = 0; i < size; i++) output[out + i] = output[source + i]!;
    out += size;
  }
  return -1;
}
