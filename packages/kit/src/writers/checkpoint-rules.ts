import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Row } from "@varve/columnar";
import { type Action, actionsFromRows, fileKey, parseActions, sidecarName } from "@varve/delta-protocol";
import { readParquet } from "@varve/parquet";
import { rowDifference } from "../model/same-rows.ts";
import { demand } from "./fault.ts";
import { checkStatistics } from "./statistics.ts";
import { contentOf, type WrittenCommit } from "./written-table.ts";

/** The state that some actions lead to, without what a checkpoint may change or leave out. */
function stateOf(actions: readonly Action[]): Row[] {
  const state = new Map<string, Row>();
  for (const { add, remove, protocol, metaData, txn, domainMetadata: domain } of actions) {
    if (add) {
      const { path, size, partitionValues, deletionVector, baseRowId, defaultRowCommitVersion, tags } = add;
      state.set(fileKey(add), {
        add: path,
        size,
        partitionValues,
        deletionVector,
        baseRowId,
        defaultRowCommitVersion,
        tags: tags?.size ? tags : undefined,
      });
    }
    if (remove) state.set(fileKey(remove), { remove: fileKey(remove), at: remove.deletionTimestamp });
    if (protocol)
      state.set("protocol", {
        ...protocol,
        readerFeatures: protocol.readerFeatures?.toSorted(),
        writerFeatures: protocol.writerFeatures?.toSorted(),
      });
    if (metaData) state.set("metaData", { ...metaData, schemaString: JSON.parse(metaData.schemaString) });
    if (txn) state.set(`txn ${txn.appId}`, { appId: txn.appId, version: txn.version });
    if (domain?.removed) state.delete(`domain ${domain.domain}`);
    else if (domain) state.set(`domain ${domain.domain}`, { ...domain });
  }
  return [...state.values()];
}

/** No tombstone of these tables has expired. */
export async function checkCheckpoint(folder: string, commits: readonly WrittenCommit[]): Promise<void> {
  const [log, version] = [join(folder, "_delta_log"), commits.length - 1];
  const read = async (name: string): Promise<Action[]> => {
    if (name.endsWith(".json")) return parseActions(readFileSync(join(log, name)), name);
    const rows = await readParquet(join(log, name));
    demand(!rows.some((row) => row.commitInfo || row.cdc), "A checkpoint holds no commitInfo and no cdc.");
    return actionsFromRows(rows);
  };
  const names = readdirSync(log).filter((name) => name.startsWith(`${String(version).padStart(20, "0")}.checkpoint.`));
  demand(names.length > 0, `There is no checkpoint of version ${version}.`);
  const own = (await Promise.all(names.map(read))).flat();
  const actions = [
    ...own,
    ...(await Promise.all(own.flatMap(({ sidecar }) => (sidecar ? read(sidecarName(sidecar)) : [])))).flat(),
  ];
  const keys = actions.flatMap(({ add, remove }) => ((add ?? remove) ? fileKey((add ?? remove)!) : []));
  demand(new Set(keys).size === keys.length, "The checkpoint has two actions for one file.");
  const difference = rowDifference(stateOf(actions), stateOf(commits.flatMap((commit) => commit.actions)));
  demand(difference === undefined, `The checkpoint differs from the commits. ${difference}`);
  const { config } = commits.at(-1)!;
  for (const { add } of actions) if (add?.stats) checkStatistics(config, add, await contentOf(folder, config, add));
  if (!existsSync(join(log, "_last_checkpoint"))) return;
  const hint = JSON.parse(readFileSync(join(log, "_last_checkpoint"), "utf8"));
  demand(
    hint.version === version && (hint.parts ?? 1) === names.length && [own.length, actions.length].includes(hint.size),
    `_last_checkpoint must name version ${version}, with ${own.length} actions in ${names.length} parts.`,
  );
}
