import type { ArrowTable, ArrowVector } from "@varve/base";
import { toBatch, toColumn } from "./arrow-ipc/index.ts";
import type { Batch, Column } from "./column.ts";
import type { Convert } from "./convert.ts";
import { valuesOf } from "./to-values.ts";
import { type Row, rowsOf } from "./value-readers.ts";
import { decodeVariant } from "./variant/index.ts";

export function columnToValues(column: Column | ArrowVector, convert: Convert = "exact"): unknown[] {
  return valuesOf(toColumn(column), convert);
}

export function batchToRows<Shape = Row>(batch: Batch | ArrowTable, convert: Convert = "exact"): Shape[] {
  return rowsOf<Shape>(toBatch(batch), convert, decodeVariant);
}
