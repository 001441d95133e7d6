import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unescape as unescapeText } from "node:querystring";
import type { Adapter, Reply, Result, Verdict } from "@varve/kit";
import { type Case, normalizeFiles } from "./cases.ts";
import { callKit } from "./referees.ts";

function fileDifference(found: readonly string[], expected: readonly string[]): string | undefined {
  const at = expected.findIndex((file, index) => file !== found[index]);
  if (at < 0 && found.length === expected.length) return undefined;
  const first = at < 0 ? expected.length : at;
  return `Expected ${expected.length} files and got ${found.length}. The first to differ: expected ${expected[first]}, got ${found[first]}.`;
}

/** A table's path or a Java stack frame can hold any word by chance. */
function reasonIn(refusal: string, table: string): string {
  return refusal.replaceAll(table, "").replace(/^\s+at .*$/gm, "");
}

async function verdictOf({ question, answer, decodeVariants }: Case, reply: Reply, output: string): Promise<Verdict> {
  const wrong = (detail: string): Verdict => ({ status: "wrong", detail });
  const { refused } = reply;
  if (!("arrow" in answer)) {
    if (refused === undefined) return wrong("It answered, but should have refused.");
    const gaveReason =
      "refusal" in answer
        ? new RegExp(answer.refusal, "i").test(reasonIn(refused, question.table))
        : answer.missingFiles.some((file) => refused.includes(file) || unescapeText(refused).includes(file));
    const reason = "refusal" in answer ? `match /${answer.refusal}/` : "name a missing file";
    return gaveReason ? { status: "passed" } : wrong(`The refusal should ${reason}: ${refused}`);
  }
  if (refused !== undefined) return { status: "refused", detail: refused };
  if (answer.files !== undefined) {
    if (reply.version !== answer.version) return wrong(`The version is ${answer.version}, not ${reply.version}.`);
    const difference = fileDifference(normalizeFiles(question.table, reply.files ?? []), answer.files);
    if (difference !== undefined) return wrong(difference);
  }
  const difference = await callKit<string | null>("compare", "difference", output, answer.arrow, !!decodeVariants);
  return difference === null ? { status: "passed" } : wrong(difference);
}

/** Puts a case to an engine, and judges its reply. */
export async function runCase(adapter: Adapter, testCase: Case): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), "varve-kit-"));
  const output = join(folder, "answer.arrow");
  const start = performance.now();
  let verdict: Verdict;
  try {
    verdict = await verdictOf(testCase, await adapter.answer({ ...testCase.question, output }), output);
  } catch (error) {
    verdict = { status: "wrong", detail: error instanceof Error ? error.stack : String(error) };
  } finally {
    await rm(folder, { recursive: true });
  }
  const { id, features, source } = testCase;
  return {
    engine: adapter.name,
    id,
    features,
    source: `answer from ${source}`,
    ...verdict,
    seconds: (performance.now() - start) / 1000,
  };
}
