import { verifyTable } from "@varve/table";
import { expect, test } from "vitest";
import { corpusTables } from "../src/kit/cases.ts";

/** The corpus's tables that have an error, each of which the raw files bear out. All others must have none. */
const DAMAGED = {
  FILE_MISSING: [
    "delta-rs/checkpoint_with_partitions",
    "delta-rs/checkpoints",
    "delta-rs/checkpoints_vacuumed",
    "delta-rs/latest_not_checkpointed",
    "delta-rs/spark-variant-stable-feature-checkpoint",
    "delta-rs/table-with-domain-metadata",
    "delta-rs/with_checkpoint_no_last_checkpoint",
    "kernel-golden/checkpoint",
    "kernel-golden/delete-re-add-same-file-different-transactions",
    "kernel-golden/deltalog-commit-info",
    "kernel-golden/log-replay-special-characters-b",
    "kernel-golden/update-deleted-directory",
    "kernel-data/app-txn-with-last-updated",
    "kernel-data/with_checkpoint_no_last_checkpoint",
  ],
  LOG_UNREADABLE: [
    "kernel-golden/data-reader-absolute-paths-escaped-chars",
    "kernel-golden/deltalog-state-reconstruction-without-metadata",
    "kernel-golden/deltalog-state-reconstruction-without-protocol",
  ],
  CHECKPOINT_DIFFERS: [
    // Its checkpoint has another table's id.
    "kernel-data/parquet_row_group_skipping",
    "kernel-golden/deltalog-state-reconstruction-from-checkpoint-missing-metadata",
    "kernel-golden/deltalog-state-reconstruction-from-checkpoint-missing-protocol",
  ],
  LOG_GAP: ["kernel-golden/versions-not-contiguous"],
  CHECKSUM_DIFFERS: [
    // It counts ten files, and the only commit adds none.
    "kernel-data/crc-full",
    // Version 1 has one in-commit timestamp in its commit and another in its checksum.
    "delta-rs/cdc_ict_table",
  ],
  // A minimum above the file's first timestamp, and a null count of 0 for a column that the files lack.
  STATISTICS_WRONG: ["delta-rs/issue_1374", "kernel-data/parsed-stats"],
  UNSUPPORTED_FEATURE: [
    "delta-rs/simple_table_features",
    "kernel-golden/deltalog-invalid-protocol-version",
    "kernel-data/table-with-geo",
    "kernel-data/type-widening",
  ],
  TABLE_NOT_FOUND: ["kernel-golden/no-delta-log-folder", "kernel-data/crc-malformed"],
};

// The largest has a log of 300,000 files, none of which is there.
const tables = (await corpusTables()).filter(({ id }) => !id.includes("300k-add-files"));

test.each(tables.map(({ id, path }) => [id, path]))("%s", async (id, path) => {
  const first = await verifyTable(path, { deep: true }).then(
    ({ findings }) => findings.find(({ severity }) => severity === "error"),
    (error) => ({ code: error.code ?? error }),
  );
  expect(first?.code, first?.message).toBe(Object.keys(DAMAGED).find((code) => DAMAGED[code].includes(id)));
});
