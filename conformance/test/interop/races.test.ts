import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { createTable, openTable } from "@varve/table";
import { expect, onTestFinished, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";
import { installPeers, peerEnvironment } from "../../src/python.ts";
import { BACK_ENDS, randomFrom, range, scratchTables } from "./support.ts";

const APPENDS = Number(process.env.VARVE_RACE_APPENDS ?? 120);
const KILL_EVERY = Math.max(20, Math.floor(APPENDS / 50));
const newPath = scratchTables();

async function startWriter(engine, path) {
  const here = (file) => join(import.meta.dirname, file);
  const [program, ...args] =
    engine === "delta-rs"
      ? [await installPeers(), here("race_writer.py"), path]
      : [process.execPath, "--conditions=@varve/source", "--import=tsx", here("race-writer.ts"), path, engine];
  const child = spawn(program, args, { env: { ...process.env, ...peerEnvironment } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [errors, ended] = [text(child.stderr), once(child, "close")];
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  async function answer() {
    const { value } = await lines.next();
    if (value === undefined && !child.killed) throw new Error(`A writer (${engine}) failed: ${await errors}`);
    return value ?? "killed";
  }
  await answer();
  return {
    append(batch) {
      child.stdin.write(`${batch}\n`);
      return answer();
    },
    async kill() {
      child.kill("SIGKILL");
      await ended;
    },
  };
}

/** The batches that a reader saw, each of which must be there whole and once. */
function wholeBatches(rows) {
  const parts = new Map();
  for (const { batch, part } of rows) parts.set(batch, [...(parts.get(batch) ?? []), part]);
  expect([...parts].filter(([, seen]) => seen.sort().join() !== "0,1,2")).toEqual([]);
  return new Set(parts.keys());
}

test("C1 O2: eight processes append while some are killed", { timeout: 600_000 + APPENDS * 1000 }, async () => {
  const path = newPath("races");
  // A batch is three files, so a reader that saw part of a commit would show it.
  await createTable(path, { schema: "batch int, part int", partitionBy: ["part"] });
  const random = randomFrom(4);
  const engines = range(8, (slot) => (slot < 3 ? "delta-rs" : BACK_ENDS[slot % BACK_ENDS.length]));
  const outcomes = { done: new Set(), killed: new Set(), "gave up": new Set() };
  let [next, kills, reads, isOver] = [0, 0, 0, false];

  async function keepWriting(engine, first) {
    let [writer, lastDuration] = [first, 50];
    while (outcomes.done.size < APPENDS && !isOver) {
      const [batch, start] = [next++, performance.now()];
      const outcome = writer.append(batch);
      const isDoomed = batch % KILL_EVERY === KILL_EVERY - 1;
      if (isDoomed) await Promise.race([sleep(random() * lastDuration), outcome]).then(writer.kill);
      outcomes[await outcome].add(batch);
      lastDuration = performance.now() - start;
      if (isDoomed) [writer, kills] = [await startWriter(engine, path), kills + 1];
    }
    await writer.kill();
  }

  async function keepReading(read) {
    let before = new Set();
    while (!isOver) {
      const [owed, start] = [[...before, ...outcomes.done], performance.now()];
      const seen = wholeBatches(await read());
      expect(owed.filter((batch) => !seen.has(batch))).toEqual([]);
      [before, reads] = [seen, reads + 1];
      // Readers leave most of the machine to the writers.
      await sleep(2 * (performance.now() - start));
    }
  }

  const readers = [async () => (await openTable(path)).scan().toArray(), () => deltaRs.rows(path)];
  const writers = await Promise.all(engines.map((engine) => startWriter(engine, path)));
  const writing = Promise.all(engines.map((engine, slot) => keepWriting(engine, writers[slot])));
  const stop = () => {
    isOver = true;
  };
  await Promise.all([writing.finally(stop), ...readers.map((read) => keepReading(read).finally(stop))]);

  const history = await (await openTable(path)).history();
  for (const read of readers) {
    const seen = wholeBatches(await read());
    expect([...outcomes.done].filter((batch) => !seen.has(batch))).toEqual([]);
    expect([...seen].filter((batch) => !outcomes.done.has(batch) && !outcomes.killed.has(batch))).toEqual([]);
    expect(history.map(({ version }) => version)).toEqual(range(seen.size + 1).reverse());
  }
  const byVarve = history.filter(({ engineInfo }) => /varve/i.test(engineInfo)).length - 1;
  const byDeltaRs = history.length - 1 - byVarve;
  expect(Math.min(byVarve, byDeltaRs, outcomes.killed.size)).toBeGreaterThan(0);
  const counts = Object.entries(outcomes).map(([outcome, batches]) => `${outcome} ${batches.size}`);
  console.log(`${counts.join(", ")}; ${kills} kills, ${reads} reads; commits: Varve ${byVarve}, delta-rs ${byDeltaRs}`);
});
