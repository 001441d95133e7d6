// Copies one table to another exactly once, although the copier is killed again and again.
// Each write records, in the same commit, the source version that it copied. So there is no other state to lose.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createTable, openTable } from "varve";

const APP_ID = "orders-copy";
const COMMITS = 12;
const ROWS_PER_COMMIT = 500;

/** The rows of a commit without the feed's three columns, which come last. */
async function* tableRows({ batches }) {
  for await (const { schema, rowCount, columns } of batches) {
    yield { schema: { fields: schema.fields.slice(0, -3) }, rowCount, columns: columns.slice(0, -3) };
  }
}

/** Follows a table that is only appended to, from wherever the last run got to. */
async function copy(folder) {
  const source = await openTable(join(folder, "source"));
  const target = await openTable(join(folder, "target"));
  let copied = await (await target.snapshot()).txnVersion(APP_ID);
  const from = Number(copied ?? -1) + 1;
  for await (const commit of source.changes({ from, follow: true, pollInterval: 20 }).commits()) {
    // `expected` also stops a second copier that was started by mistake.
    await target.append(tableRows(commit), { txn: { appId: APP_ID, version: commit.version, expected: copied } });
    copied = commit.version;
    process.send(copied);
  }
}

/** Runs a copier until it has got to a version, and then kills it at whatever it is doing. */
async function copyUntil(folder, version) {
  const child = fork(fileURLToPath(import.meta.url), [folder]);
  child.on("message", (copied) => copied >= version && setTimeout(() => child.kill("SIGKILL"), Math.random() * 10));
  const [, signal] = await once(child, "exit");
  assert.equal(signal, "SIGKILL");
}

async function demonstrate() {
  const folder = await mkdtemp(join(tmpdir(), "varve-copy-"));
  try {
    const schema = "id int not null, note string";
    const source = await createTable(join(folder, "source"), { schema });
    const target = await createTable(join(folder, "target"), { schema });
    const orders = Array.from({ length: COMMITS * ROWS_PER_COMMIT }, (_, id) => ({ id, note: `order ${id}` }));
    for (let start = 0; start < orders.length; start += ROWS_PER_COMMIT) {
      await source.append(orders.slice(start, start + ROWS_PER_COMMIT));
    }

    for (let copied = 0; copied < COMMITS; ) {
      await copyUntil(folder, Math.min(COMMITS, copied + 3));
      const snapshot = await target.snapshot();
      copied = Number(await snapshot.txnVersion(APP_ID));
      console.log(`Killed the copier after version ${copied}; the target has ${await snapshot.count()} rows.`);
    }

    const rows = await target.scan().toArray();
    assert.deepEqual(
      rows.sort((a, b) => a.id - b.id),
      orders,
    );
    console.log(`All ${orders.length} rows arrived, each exactly once.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

if (process.send && process.argv[2]) {
  process.on("disconnect", () => process.exit());
  await copy(process.argv[2]);
} else {
  await demonstrate();
}
