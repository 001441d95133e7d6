// Appends for as long as it is asked to: each line in names a batch, and the same line out acknowledges it.
import { createInterface } from "node:readline";
import { openTable } from "@varve/table";

const [path, native] = process.argv.slice(2);
const table = await openTable(path, { native });
console.log("ready");
for await (const batch of createInterface({ input: process.stdin })) {
  const { warnings } = await table.append([0, 1, 2].map((part) => ({ batch: Number(batch), part })));
  if (warnings.length > 0) throw warnings[0];
  console.log("done");
}
