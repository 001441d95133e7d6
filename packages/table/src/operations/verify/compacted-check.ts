import { type Action, fileKey, isReconciled, type LogFile } from "@varve/delta-protocol";
import { readCommits, versionsBetween } from "../../log/commits.ts";
import { readActions } from "../../log-access/log-folder.ts";
import { collect } from "../../support/streams.ts";
import { asDamage, type Inspection, placeOf } from "./findings.ts";
import { Ledger } from "./ledger.ts";

/** The files and domains that some actions remove, and those that they add, by key, each as a message would name it. */
function keysOf(actions: readonly Action[]): Record<"removed" | "added", Map<string, string>> {
  const keys = { removed: new Map<string, string>(), added: new Map<string, string>() };
  for (const { add, remove, domainMetadata } of actions) {
    if (add) keys.added.set(`file ${fileKey(add)}`, add.path);
    if (remove) keys.removed.set(`file ${fileKey(remove)}`, remove.path);
    const name = `the domain ${domainMetadata?.domain}`;
    if (domainMetadata) keys[domainMetadata.removed ? "removed" : "added"].set(name, name);
  }
  return keys;
}

/** A removal acts on what came before the range, which a replay of the range alone does not show. */
function removalDifferences(commits: readonly Action[], compacted: readonly Action[]): string[] {
  const [truth, stored] = [keysOf(commits), keysOf(compacted)];
  const lost = [...truth.removed].find(([key]) => !stored.removed.has(key) && !truth.added.has(key));
  const spurious = [...stored.removed].find(([key]) => !truth.removed.has(key));
  return [
    ...(lost ? [`it does not remove ${lost[1]}`] : []),
    ...(spurious ? [`it wrongly removes ${spurious[1]}`] : []),
  ];
}

export async function checkCompactedLog({ context, findings, signal }: Inspection, file: LogFile): Promise<void> {
  const range = versionsBetween(file.firstVersion, file.version);
  const commits = await collect(readCommits(context, range, signal)).catch(asDamage);
  // A commit that is gone or damaged has a finding of its own.
  if (commits instanceof Error) return;
  const report = (severity: "error" | "warning", problem: string): void =>
    findings.add(severity, "COMPACTED_LOG_DIFFERS", `The compacted log ${file.name} ${problem}`, placeOf(file));
  const stored = await readActions(context, file.name, signal).catch(asDamage);
  if (stored instanceof Error) return report("error", `cannot be read. ${stored.message}`);
  if (!isReconciled(stored)) return report("warning", "is not reconciled. Varve ignores it; other engines may not.");
  const actions = commits.flatMap((commit) => commit.actions);
  const differences = [
    ...new Ledger().apply(actions).differencesOf(new Ledger().apply(stored)),
    ...removalDifferences(actions, stored),
  ];
  if (differences.length > 0) report("error", `is not what its commits give: ${differences.join("; ")}.`);
}
