// The driver's two steps. `plan SOURCE TARGET` prints a line for each task; `commit TARGET TASKS` reads their results.
import { text } from "node:stream/consumers";
import { createTable, openTable } from "varve";

async function plan(sourceLocation, targetLocation) {
  const source = await openTable(sourceLocation);
  const target = await createTable(targetLocation, {
    schema: "id long not null, sensor string, celsius double",
    constraints: { possible: "celsius >= -273.15" },
    ifNotExists: true,
  });
  const scan = source.scan({ columns: ["id", "sensor", "fahrenheit"], where: "fahrenheit IS NOT NULL" });
  const plan = await (await target.snapshot()).writePlan();
  const maxBytes = process.env.SPLIT_BYTES ? Number(process.env.SPLIT_BYTES) : undefined;
  for (const split of await scan.splits({ maxBytes })) console.log(JSON.stringify({ split, plan }));
}

async function commit(targetLocation, taskCount) {
  const lines = (await text(process.stdin)).split("\n").filter(Boolean);
  const results = lines.map((line) => JSON.parse(line));
  const target = await openTable(targetLocation);
  const { version, metrics } = await target.commitFiles(results, { expectedTasks: Number(taskCount) });
  console.log(JSON.stringify({ version, ...metrics }));
}

const [step, ...args] = process.argv.slice(2);
await { plan, commit }[step](...args);
