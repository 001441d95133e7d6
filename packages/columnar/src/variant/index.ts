export { decodeVariant, variantToJson } from "./decode.ts";
export { encodeVariant } from "./encode.ts";
export { encodeVariantMetadata, VariantMetadata } from "./metadata.ts";
export { variantElements, variantFields, variantPrimitive } from "./walk.ts";
export { VariantWriter, type WrittenField } from "./writer.ts";
