import { CodedError } from "@varve/base";
import {
  type Bounds,
  BytesBuilder,
  type Column,
  type ColumnPath,
  decodeVariant,
  fieldAt,
  VariantMetadata,
  valueAt,
} from "@varve/columnar";
import { decodeZ85 } from "@varve/deletion-vectors";
import type { FileBatch, TableConfig } from "@varve/delta-protocol";

/** A bound's metadata and value, which the log gives end to end in Z85. Undefined for text that is no variant. */
function decode(text: unknown): [Uint8Array, Uint8Array] | undefined {
  if (typeof text !== "string") return undefined;
  try {
    const bytes = decodeZ85(text);
    const { byteLength } = new VariantMetadata(bytes);
    const parts: [Uint8Array, Uint8Array] = [bytes.subarray(0, byteLength), bytes.subarray(byteLength)];
    decodeVariant(...parts);
    return parts;
  } catch (error) {
    if (error instanceof CodedError) return undefined;
    throw error;
  }
}

function variantsOf(texts: Column): Column {
  const builders = [0, 1].map(() => new BytesBuilder({ kind: "binary" }, texts.length));
  for (let row = 0; row < texts.length; row++) {
    const parts = decode(valueAt(texts, row));
    for (const [index, builder] of builders.entries()) {
      if (parts) builder.append(parts[index]!);
      else builder.appendNull();
    }
  }
  const children = builders.map((builder) => builder.finish());
  const { length, validity, nullCount } = children[0]!;
  return { layout: "struct", type: { kind: "variant" }, length, validity, nullCount, children };
}

/** Adds to a variant column's bounds those that the log has of its paths. Any other column's stay as they are. */
export function withVariantBounds(bounds: Bounds, files: FileBatch, config: TableConfig, path: ColumnPath): Bounds {
  if (fieldAt(config.schema, path)?.type.kind !== "variant" || !config.supports("variantShredding")) return bounds;
  const { min, max } = files.loggedStats({ path: config.physicalPath(path), type: { kind: "string" } });
  return { ...bounds, min: variantsOf(min), max: variantsOf(max) };
}
