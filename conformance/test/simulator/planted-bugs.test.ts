// Bugs that lose rows, planted in the source one at a time. The seeds that CI runs must catch each.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { repositoryRoot } from "../../src/cache.ts";

const BUGS = {
  "only the first and last rival commits are checked": {
    file: "table/src/commit/commit-loop.ts",
    right: "config = checkConflicts(",
    wrong: "if (version === base.version + 1 || version === latest.version) config = checkConflicts(",
    symptom: /serializable|adds up|every retained version reads|does not match the checksum/,
  },
  "VACUUM forgets change files": {
    file: "table/src/operations/vacuum/needed-files.ts",
    right: "const file = remove ?? cdc;",
    wrong: "const file = remove;",
    needs: ["changeFeed", "longWrites"],
    symptom: /_change_data.* is missing/,
  },
  "automatic compaction warns of a rival's": {
    file: "table/src/operations/optimize/auto-compact.ts",
    right: 'if (hasCode(error, "COMMIT_CONFLICT")) return [];',
    wrong: "",
    needs: ["autoCompact"],
    symptom: /warned: .*automatic compaction/,
  },
  "a write does not count its own scan as read": {
    file: "table/src/commit/stage-rows.ts",
    right: "await countReads(draft, await ownReadsOf(draft.base, data));",
    wrong: "",
    symptom: /serializable|adds up/,
  },
};

async function simulatorWith({ file, right, wrong }) {
  const folder = mkdtempSync(join(tmpdir(), "varve-planted-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const source = readFileSync(join(repositoryRoot, "packages", file), "utf8");
  expect(source).toContain(right);
  const contents = source.replace(right, wrong);
  const plant = ({ onLoad }) => onLoad({ filter: new RegExp(`${file}$`) }, () => ({ contents, loader: "ts" }));
  await build({
    stdin: {
      contents: 'export * from "./scenario.ts"; export * from "./simulate.ts";',
      resolveDir: join(repositoryRoot, "conformance/src/simulator"),
    },
    outfile: join(folder, "simulator.cjs"),
    bundle: true,
    platform: "node",
    conditions: ["@varve/source"],
    logLevel: "error",
    plugins: [{ name: "plant", setup: plant }],
  });
  return process.getBuiltinModule("node:module").createRequire(folder)(join(folder, "simulator.cjs"));
}

test.each(Object.keys(BUGS))("the first 100 seeds notice when %s", async (name) => {
  const { scenarioOf, simulate } = await simulatorWith(BUGS[name]);
  const { symptom, needs = [] } = BUGS[name];
  let found = "No seed fails.";
  for (let seed = 1; seed <= 100 && found === "No seed fails."; seed++) {
    const scenario = scenarioOf(seed);
    if (needs.every((trait) => scenario.traits.includes(trait)))
      found = (await simulate(scenario)).violation?.message ?? found;
  }
  expect(found).toMatch(symptom);
});
