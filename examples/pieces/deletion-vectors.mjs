// Marks rows as deleted, as a table's log would hold it, and reads that back.
import { decodeDeletionVector, inlineDeletionVector, Roaring64 } from "varve/deletion-vectors";

const descriptor = inlineDeletionVector(Roaring64.from([3, 4, 7]).union(Roaring64.from([2 ** 32])));
console.log(descriptor);
console.log(decodeDeletionVector(descriptor).toArray());
