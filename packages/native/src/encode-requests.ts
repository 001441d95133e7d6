// Requests to encode, as the addon's `packed.rs` reads them. Asking for each property by name would cost the addon more
// than a small chunk's encoding.
import type { NodeBuffers, RecodeRequest } from "@varve/base";

export interface PackedRequests {
  readonly numbers: Float64Array;
  /** `numbers` gives the places of these. */
  readonly words: readonly string[];
  /** These two are taken in turn. */
  readonly bytes: readonly Uint8Array[];
  readonly ints: readonly Int32Array[];
}

export function packRequests(requests: readonly RecodeRequest[]): PackedRequests {
  const numbers: number[] = [];
  const [words, bytes, ints]: [string[], Uint8Array[], Int32Array[]] = [[], [], []];
  const word = (text: string): number => (words.includes(text) ? words.indexOf(text) : words.push(text) - 1);
  const node = ({ length, validity, offsets }: NodeBuffers): void => {
    numbers.push(length, validity ? 1 : 0, offsets ? 1 : 0);
    if (validity) bytes.push(validity);
    if (offsets) ints.push(offsets);
  };
  for (const request of requests) {
    const { leaf, pieces, compressionLevel, bloomFilterRate } = request;
    numbers.push(
      word(leaf.physicalType),
      leaf.typeLength,
      word(leaf.conversion),
      +leaf.unsigned,
      +leaf.nullable,
      leaf.ancestors.length,
    );
    for (const { kind, nullable } of leaf.ancestors) numbers.push(word(kind), +nullable);
    numbers.push(pieces.length);
    for (const piece of pieces) {
      if ("pages" in piece) {
        numbers.push(1, word(piece.codec), piece.rowCount, piece.maxPageBytes, piece.maxDecodedBytes);
        bytes.push(piece.pages);
        continue;
      }
      const { values, dictionary } = piece.leaf;
      numbers.push(0, piece.ancestors.length);
      for (const ancestor of piece.ancestors) node(ancestor);
      node(piece.leaf);
      bytes.push(values);
      numbers.push(dictionary ? 1 : 0);
      if (dictionary) ints.push(dictionary.offsets);
      if (dictionary) bytes.push(dictionary.data);
    }
    numbers.push(
      word(request.codec),
      compressionLevel === null ? 0 : 1,
      compressionLevel ?? 0,
      request.dictionaryBytes,
    );
    numbers.push(word(request.encoding), request.pageVersion, request.pageBytes, request.pageRows, +request.checksums);
    numbers.push(bloomFilterRate === null ? 0 : 1, bloomFilterRate ?? 0);
  }
  return { numbers: new Float64Array(numbers), words, bytes, ints };
}
