// Makes fifty upserts, each on a key of its own and on the shared counter. Started again, it goes on where it was.
import { openTable } from "@varve/table";

const [path, slot] = process.argv.slice(2);
const table = await openTable(path);
const appId = `writer-${slot}`;
for (let step = Number((await (await table.snapshot()).txnVersion(appId)) ?? 0) + 1; step <= 50; step++) {
  const source = ["counter", `${slot}-${step % 10}`].map((key) => ({ key, count: 1 }));
  await table.merge(source, {
    on: "target.key = source.key",
    whenMatched: [{ update: { count: "target.count + source.count" } }],
    whenNotMatched: [{ insert: "*" }],
    txn: { appId, version: step },
  });
  console.log(step);
}
