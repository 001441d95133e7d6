import { lengthLimits, type Schema } from "@varve/columnar";

export function hasChars({ fields }: Schema): boolean {
  return fields.some((field) => lengthLimits(field).some(({ kind }) => kind === "char"));
}
