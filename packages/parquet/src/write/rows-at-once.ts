// `#write-rows` on Node, where the size of a bundle matters less than a copy of the first call's rows.
import { batchFromRows, inferSchema, parseSchema } from "@varve/columnar";

export const rowReader: typeof import("./row-reader.ts") | undefined = { batchFromRows, inferSchema, parseSchema };

export async function loadRowReader(): Promise<void> {}
