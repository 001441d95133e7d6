// What follows each commit, as the hooks that every handle is opened with.
import { CLUSTERING_DOMAIN, isSameDefinition } from "@varve/delta-protocol";
import { Handle } from "../commit/handle.ts";
import type { AfterCommitHook, Landed } from "../commit/hooks.ts";
import { awaitsName, definitionOf } from "../commit/new-table.ts";
import type { TableContext } from "../context.ts";
import { writeCheckpoint } from "../log/checkpoint-writer.ts";
import { continueChecksums, restartChecksums } from "../log/checksums.ts";
import { deleteExpiredLogs } from "../log/cleanup.ts";
import { prepareIceberg, updateIceberg, withdrawIceberg } from "../log/iceberg.ts";
import { updateManifests } from "../log/manifests.ts";
import type { TableLog } from "../log/table-log.ts";
import { allowsUpkeep } from "../log-access/catalogs.ts";
import { autoCompact } from "../operations/optimize/auto-compact.ts";

const DAY = 86_400_000;

function wasCheckpointed({ state }: Landed): boolean {
  return state.checkpointVersion === state.version;
}

/** It takes no signal, since a catalog stops taking commits while too many are unpublished. */
const publication: AfterCommitHook = {
  code: "PUBLISH_FAILED",
  what: "copying it into _delta_log",
  async run({ state }) {
    await state.context.committer.publish(state.version, undefined);
  },
};

/** A catalog keeps its own copy of an external table's columns and properties. */
const catalogSync: AfterCommitHook = {
  code: "CATALOG_SYNC_FAILED",
  what: "telling the catalog of the new definition",
  async run({ previous, state }) {
    const { context, config } = state;
    if (context.entry?.update === undefined || (previous === undefined && awaitsName(context))) return;
    const isClusteredAnew = (await state.commitActions(undefined)).some(
      ({ domainMetadata }) => domainMetadata?.domain === CLUSTERING_DOMAIN,
    );
    if (previous && isSameDefinition(previous.config, config) && !isClusteredAnew) return;
    await context.entry.update(await definitionOf(state));
  },
};

function iceberg(log: TableLog): AfterCommitHook {
  return {
    code: "ICEBERG_FAILED",
    what: "its Iceberg metadata",
    prepare: (next, signal) => prepareIceberg(log, next, signal),
    async run({ previous, state }) {
      if (previous?.config.hasUniForm && !state.config.hasUniForm) await withdrawIceberg(state.context);
      else await updateIceberg(log, state);
    },
  };
}

/** The cheap way to a checksum: from the one before it. */
const nextChecksum: AfterCommitHook = {
  code: "CHECKSUM_FAILED",
  what: "its checksum",
  async run({ previous, state, isStagedByHand }) {
    if (!isStagedByHand) await continueChecksums(previous, state);
  },
};

/** Where the chain of checksums is broken, it starts again at the next checkpoint, by counting every file. */
const freshChecksum: AfterCommitHook = {
  ...nextChecksum,
  async run(landed, signal) {
    if (wasCheckpointed(landed) && !landed.state.knownChecksum) await restartChecksums(landed.state, signal);
  },
};

function manifests(log: TableLog): AfterCommitHook {
  return {
    code: "MANIFEST_FAILED",
    what: "its symlink manifest",
    async run({ state }) {
      await updateManifests(log, state);
    },
  };
}

function checkpoint(log: TableLog): AfterCommitHook {
  return {
    code: "CHECKPOINT_FAILED",
    what: "its checkpoint",
    async run(landed, signal) {
      const { version, config } = landed.state;
      if (version === 0 || version % config.property("delta.checkpointInterval") !== 0) return;
      landed.state = await writeCheckpoint(landed.state, signal);
      log.adopt(landed.state);
    },
  };
}

/** Cleanup lists the whole log, and what has expired changes only with the day or the retention. So it runs once a day. */
function dailyLogCleanup(): AfterCommitHook {
  let cleanedUpToDay: number | undefined;
  return {
    code: "LOG_CLEANUP_FAILED",
    what: "log cleanup",
    async run(landed, signal) {
      const { config, context } = landed.state;
      if (!wasCheckpointed(landed) || !config.property("delta.enableExpiredLogCleanup")) return;
      const cutoffDay = Math.floor((context.environment.now() - config.property("delta.logRetentionDuration")) / DAY);
      if (cleanedUpToDay === cutoffDay) return;
      if (await allowsUpkeep(context, "deleteLog", signal)) await deleteExpiredLogs(landed.state, signal);
      cleanedUpToDay = cutoffDay;
    },
  };
}

function compaction(handle: Handle): AfterCommitHook {
  return {
    code: "AUTO_COMPACT_FAILED",
    what: "automatic compaction",
    run: ({ state }, signal) => autoCompact(handle, state, signal),
  };
}

export function handleWithUpkeep(context: TableContext): Handle {
  return new Handle(context, (handle) => [
    publication,
    nextChecksum,
    catalogSync,
    iceberg(handle.log),
    manifests(handle.log),
    checkpoint(handle.log),
    freshChecksum,
    dailyLogCleanup(),
    compaction(handle),
  ]);
}
