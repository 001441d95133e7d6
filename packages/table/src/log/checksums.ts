import {
  checksumName,
  commitInfoOf,
  inCommitTimestampOf,
  nextChecksum,
  serializeChecksum,
  type VersionChecksum,
} from "@varve/delta-protocol";
import { logKey } from "../log-access/log-folder.ts";
import { FileTotals } from "./integrity.ts";
import { liveFiles } from "./live-files.ts";
import type { TableState } from "./state.ts";

async function store(state: TableState, checksum: VersionChecksum): Promise<void> {
  state.rememberChecksum(checksum);
  await state.context.store.put(logKey(state.context, checksumName(state.version)), serializeChecksum(checksum));
}

/** Writes a version's checksum from the one before it, if there is one and the result is sure to be exact. */
export async function continueChecksums(previous: TableState | undefined, state: TableState): Promise<void> {
  const before = await previous?.checksum(undefined);
  const checksum = previous && !before ? undefined : nextChecksum(before, await state.commitActions(undefined));
  if (checksum) await store(state, checksum);
}

/** Writes a version's checksum by counting its files, so that later commits can continue from it. */
export async function restartChecksums(state: TableState, signal: AbortSignal | undefined): Promise<void> {
  const totals = new FileTotals();
  for await (const files of liveFiles(state, { fields: ["size"], signal })) totals.add(files);
  const { numFiles, tableSizeBytes } = totals.sums;
  if (Number.isNaN(tableSizeBytes)) return;
  const actions = await state.commitActions(signal);
  const txnId = commitInfoOf(actions)?.txnId;
  await store(state, {
    txnId: typeof txnId === "string" ? txnId : undefined,
    tableSizeBytes,
    numFiles,
    inCommitTimestampOpt: inCommitTimestampOf(actions),
    domainMetadata: [...(await state.domains(signal)).values()],
    metadata: state.config.metaData,
    protocol: state.config.protocol,
  });
}
