// `#input-readers` on Node, where the size of a bundle matters less than a copy of the first call's input.
import { batchesOfArrow, batchFromRows, inferSchema, parseSchema } from "@varve/columnar";

export const rowReader: typeof import("./row-reader.ts") | undefined = { batchFromRows, inferSchema, parseSchema };
export const arrowReader: typeof import("./arrow-reader.ts") | undefined = { batchesOfArrow };

export async function loadRowReader(): Promise<void> {}

export async function loadArrowReader(): Promise<void> {}
