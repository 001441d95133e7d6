// One task on an executor: reads its split, converts the rows, writes files, and prints what it wrote.
import { json } from "node:stream/consumers";
import { readSplit, writeFiles } from "varve";

const { split, plan } = await json(process.stdin);

async function* converted() {
  for await (const { id, sensor, fahrenheit } of readSplit(split).rows()) {
    yield { id, sensor, celsius: ((fahrenheit - 32) * 5) / 9 };
  }
}

console.log(JSON.stringify(await writeFiles(plan, converted(), { task: split.index })));
