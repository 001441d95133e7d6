// Parquet with no Delta in sight: rows to a file, and part of it back.
import { openParquet, readParquet, writeParquet } from "varve/parquet";

const rows = Array.from({ length: 1000 }, (_, index) => ({ id: BigInt(index), tags: [`tag ${index % 3}`] }));
const bytes = await writeParquet(rows, { rowGroupRows: 250 });

const file = await openParquet(bytes);
console.log(`${file.rowCount} rows in ${file.rowGroups.length} row groups, ${bytes.length} bytes`);
console.log(await readParquet(bytes, { rows: [{ start: 600, end: 602 }] }));
