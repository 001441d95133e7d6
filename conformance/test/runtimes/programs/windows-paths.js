// Run by `npm run platforms`. The arguments are a folder on a drive, and the same folder as a UNC path.
import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createTable, openTable } from "../../../../dist/table/index.js";

const [onDrive, onShare] = process.argv.slice(2).map((folder) => `${folder}\\my table`);
const parts = ["<a|b>", "Inc.", "Inc", "Inc ", "con", 'a\\b:c*?"'];
const spellings = [onDrive, onDrive.replaceAll("\\", "/"), pathToFileURL(onDrive), onShare];
rmSync(onDrive, { recursive: true, force: true });
await createTable(onDrive, { schema: "n int, part string", partitionBy: ["part"] });
for (const [n, location] of spellings.entries()) {
  const table = await openTable(location);
  await table.append(parts.map((part) => ({ n, part })));
  await table.delete({ where: `n < ${n}` });
  await table.vacuum();
  assert.deepEqual(
    (await table.scan().toArray()).map((row) => `${row.n} ${row.part}`).sort(),
    parts.map((part) => `${n} ${part}`).sort(),
  );
}
assert.equal(readdirSync(onDrive).length, parts.length + 1);
console.log(`${spellings.length} spellings of a location passed`);
