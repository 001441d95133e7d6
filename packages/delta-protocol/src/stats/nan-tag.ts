// A maximum in the log may leave NaN out, so `x > c` can skip only a file that is known to hold none.
import {
  type Bitmap,
  type Bounds,
  type Column,
  type ColumnPath,
  clearBit,
  columnToValues,
  countBits,
  formatPath,
  isFloat,
  newBitmap,
} from "@varve/columnar";
import type { TableConfig } from "../config/table-config.ts";
import { allFields } from "../schema/walk.ts";

/** Its value lists the physical paths of the columns that may hold NaN. The file's other columns hold none. */
const NAN_TAG = "varve.nanColumns";

/** The tags of a new data file, from the bounds of its row groups. There are none unless it has floats. */
export function nanTags(
  config: TableConfig,
  boundsOf: (physicalPath: ColumnPath) => Bounds | undefined,
): Map<string, string> | undefined {
  const floats = allFields(config.fileSchema).filter(({ field, repeated }) => isFloat(field.type) && !repeated);
  const doubtful = floats.filter(({ path }) => {
    const bounds = boundsOf(path);
    return !bounds || (bounds.mayHoldNaN && countBits(bounds.mayHoldNaN, bounds.rowCounts.length) > 0);
  });
  return doubtful.length < floats.length
    ? new Map([[NAN_TAG, JSON.stringify(doubtful.map(({ path }) => formatPath(path)))]])
    : undefined;
}

/** The files whose tags do not rule NaN out of a column. */
export function filesThatMayHoldNaN(tags: Column | undefined, length: number, physicalPath: ColumnPath): Bitmap {
  const mayHold = newBitmap(length, true);
  const listed = JSON.stringify(formatPath(physicalPath));
  for (const [row, own] of (tags ? columnToValues(tags) : []).entries()) {
    const value = (own as Map<string, string | null> | null)?.get(NAN_TAG);
    if (value?.startsWith("[") && !value.includes(listed)) clearBit(mayHold, row);
  }
  return mayHold;
}
