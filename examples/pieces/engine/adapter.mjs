// Joins the reader and the writer to the kit: npm run kit -- --engine "pieces=node examples/pieces/engine/adapter.mjs"
import { readFile, writeFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fromArrow, toArrow } from "varve/columnar";
import { resolvePath } from "varve/delta-protocol";
import { openVersion, readBatches } from "./reader.mjs";
import { append, create } from "./writer.mjs";

async function answer({ ask, table, version, input, output, partitionBy, properties }) {
  if (input) {
    const [batch] = fromArrow(await readFile(input));
    await (ask === "create" ? create(table, batch, { partitionBy, properties }) : append(table, batch));
    return {};
  }
  const opened = await openVersion(table, version);
  const batches = ask === "rows" ? readBatches(opened) : [];
  await writeFile(output, toArrow(Object.assign(batches, { schema: opened.config.schema })));
  return { version: opened.version, files: opened.files.map(({ path }) => resolvePath(table, path)) };
}

for await (const line of createInterface({ input: process.stdin })) {
  const reply = await answer(JSON.parse(line)).catch(({ message }) => ({ refused: message }));
  console.log(JSON.stringify({ ...reply, can: ["state", "rows", "create", "append"] }));
}
