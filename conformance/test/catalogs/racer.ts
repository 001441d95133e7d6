// Appends the numbers of a range one commit at a time, and prints each that has been acknowledged.
import { openTable } from "@varve/table";

const [url, name, appId, from, to] = process.argv.slice(2);
const table = await openTable(name, { catalog: { url } });
const done = (await (await table.snapshot()).txnVersion(appId)) ?? Number(from) - 1;
for (let id = Number(done) + 1; id < Number(to); id++) {
  await table.append([{ id }], { txn: { appId, version: id } });
  console.log(id);
}
