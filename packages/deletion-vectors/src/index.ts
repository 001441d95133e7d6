export { decodeDeletionVector, readDeletionVector } from "./decode.ts";
export {
  type DeletionVectorDescriptor,
  type DeletionVectorLocation,
  deletionVectorId,
  locateDeletionVector,
} from "./descriptor.ts";
export { DeletionVectorFileBuilder, inlineDeletionVector } from "./encode.ts";
export { DeletionVectorError, type DeletionVectorErrorCode } from "./errors.ts";
export { type Position, type Positions, type Roaring, Roaring32, Roaring64 } from "./roaring.ts";
export { decodeZ85, encodeZ85 } from "./z85.ts";
