import { commandAdapter, featureTable, junitReport } from "@varve/kit";
import { describe, expect, test } from "vitest";
import { repositoryRoot } from "../src/cache.ts";
import { deltaRs } from "../src/delta-rs.ts";
import { casesOf, corpusTables } from "../src/kit/cases.ts";
import { runCase } from "../src/kit/judge.ts";
import { referees } from "../src/kit/referees.ts";
import { installPeers } from "../src/python.ts";

const tables = await corpusTables();
const honest = referees["delta-rs"];
const casesNamed = (name) => casesOf(tables.find(({ id }) => id === name));

/** delta-rs, with `change` (Python over `t`) applied to the rows that it found. */
function tampering(change) {
  const source = `
from varve_peers.kit.arrow_file import load, save
import pyarrow.compute as pc
t = load(input)
save(${change}, input)`;
  return {
    name: "tampering",
    async answer(question) {
      const reply = await honest.answer(question);
      await deltaRs.python(source, question.output);
      return reply;
    },
  };
}

describe("the judge", () => {
  test.each([
    ["passed", "another order", "t.take(list(reversed(range(t.num_rows))))"],
    ["wrong", "a lost row", "t.slice(1)"],
    ["wrong", "one row in place of another", "pa.concat_tables([t.slice(1), t.slice(1, 1)])"],
    ["wrong", "a changed value", "pa.table({'value': pc.add(t['value'], pa.scalar(1, pa.int32()))})"],
    ["wrong", "a wider type", "pa.table({'value': t['value'].cast(pa.int64())})"],
    ["wrong", "a renamed column", "t.rename_columns(['Value'])"],
  ])("says %s to %s", async (status, _, change) => {
    const [, rows] = await casesNamed("delta-rs/table-with-dv-small");
    expect((await runCase(tampering(change), rows)).status).toBe(status);
  });

  test("catches a wrong version and a lost file", async () => {
    const [state] = await casesNamed("delta-rs/simple_table");
    const altered = (change) => ({
      name: "altered",
      answer: async (question) => change(await honest.answer(question)),
    });
    const verdict = (change) => runCase(altered(change), state);
    expect((await verdict((reply) => reply)).status).toBe("passed");
    expect((await verdict((reply) => ({ ...reply, version: 3 }))).detail).toContain("The version is 4");
    expect((await verdict((reply) => ({ ...reply, files: reply.files.slice(1) }))).detail).toContain("5 files");
  });

  test("takes neither a crash nor another reason for the refusal that is due", async () => {
    const [gap] = await casesNamed("kernel-golden/versions-not-contiguous");
    const [, missing] = await casesNamed("delta-rs/checkpoints");
    for (const due of [gap, missing]) {
      const status = async (answer) => (await runCase({ name: "engine", answer }, due)).status;
      expect(await status(honest.answer)).toBe("passed");
      expect(await status(async () => ({}))).toBe("wrong");
      expect(await status(async () => ({ refused: `No: ${due.question.table}` }))).toBe("wrong");
      expect(await status(async () => ({ refused: "Oops\n\tat a.MissingGap.run(A.java:1)" }))).toBe("wrong");
      expect(await status(() => Promise.reject(new Error("missing")))).toBe("wrong");
    }
  });
});

test("an engine joins through a command, and one that dies fails its case", async () => {
  const [state, rows] = await casesNamed("kernel-golden/data-reader-map");
  const command = `"${await installPeers()}" -I "${repositoryRoot}/packages/kit/adapters/delta_rs_adapter.py"`;
  const adapter = commandAdapter("external", command);
  const results = [await runCase(adapter, state), await runCase(adapter, rows)];
  await adapter.close();
  results.push(await runCase(commandAdapter("<dead>", "exit 1"), rows));
  expect(results.map(({ status }) => status)).toEqual(["passed", "passed", "wrong"]);
  expect(rows.source).toBe("expected/");
  expect(featureTable(results)).toMatch(/\| nestedTypes +\| 2\/2 +\| 0\/1, 1 wrong \|/);
  const suites = await deltaRs.python(
    "import xml.etree.ElementTree as xml\nresult = [[s.get('name'), len(s.findall('*/failure'))] for s in xml.fromstring(input)]",
    junitReport(results),
  );
  expect(suites).toEqual([
    ["external", 0],
    ["<dead>", 1],
  ]);
});

test("a command may print other lines and null fields, but not the wrong types, and may not hang", async () => {
  const question = { ask: "state", table: "t", output: "o" };
  const replying = (...lines) =>
    `while read line; do printf '%s\\n' ${lines.map((line) => `'${line}'`).join(" ")}; done`;
  const chatty = commandAdapter("chatty", replying("starting", "7", '{"refused":null,"version":3,"files":["a"]}'));
  for (const _ of [1, 2]) expect(await chatty.answer(question)).toEqual({ version: 3, files: ["a"] });
  await chatty.close();
  const mistyped = commandAdapter("mistyped", replying('{"refused":true}'));
  await expect(mistyped.answer(question)).rejects.toThrow(/"refused" is text/);
  await mistyped.close();
  await expect(commandAdapter("stuck", "sleep 600; true", 0.2).answer(question)).rejects.toThrow(/without a reply/);
});
