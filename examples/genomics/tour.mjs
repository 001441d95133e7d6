// A tour of Varve on synthetic variant calls. Each step checks its own result.
import assert from "node:assert/strict";
import { openAsBlob } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTable, formatSchema, openTable, sql } from "varve";
import { readParquet } from "varve/parquet";
import { parseVcf, syntheticVcf } from "./vcf.mjs";

const CALLS = 10_000;
const SAMPLES = 8;
const folder = await mkdtemp(join(tmpdir(), "varve-genomics-"));
const location = join(folder, "variants");
const step = (title) => console.log(`\n== ${title}`);
const calls = (number, options) => parseVcf(syntheticVcf(number, CALLS, options), `S${number}`);

async function ingest(variants) {
  step("Four pipelines load two samples each, at the same time");
  const pipeline = async (id) => {
    const own = await openTable(location);
    for (const version of [0, 1])
      await own.append(calls(id * 2 + version), { txn: { appId: `pipeline-${id}`, version } });
  };
  await Promise.all([0, 1, 2, 3].map(pipeline));
  await pipeline(0); // A restarted pipeline repeats its work, and nothing is doubled.
  assert.equal(await variants.count(), SAMPLES * CALLS);
  console.log(`${await variants.count()} synthetic calls`);

  step("A bad batch is refused whole");
  const bad = [...calls(99)].with(4321, { sample: "S99", chrom: "chr1", pos: -5 });
  await assert.rejects(variants.append(bad), (error) => {
    console.log(error.message);
    return error.code === "CONSTRAINT_VIOLATION";
  });

  step("A newer caller brings a new INFO field");
  await variants.append(calls(SAMPLES, { withFrequency: true }), { mergeSchema: true });
  assert.equal(await variants.count({ where: "info.AF IS NOT NULL" }), CALLS);
  console.log(formatSchema((await variants.snapshot()).schema));
}

async function annotate(variants) {
  step("MERGE annotates the calls that lie in two made-up genes");
  const genes = [
    { chrom: "chr1", start: 1_000_000, stop: 2_000_000, gene: "SYN1" },
    { chrom: "chrX", start: 5_000_000, stop: 5_500_000, gene: "SYN2" },
  ];
  const { metrics } = await variants.merge(genes, {
    on: "target.chrom = source.chrom AND pos BETWEEN start AND stop",
    whenMatched: [{ update: { gene: "source.gene" } }],
    mergeSchema: true,
  });
  assert.equal(await variants.count({ where: "gene IS NOT NULL" }), metrics.numTargetRowsUpdated);
  console.log(`${metrics.numTargetRowsUpdated} calls annotated`);
}

async function cluster(variants) {
  step("A locus query, before and after Z-order");
  const query = async () => {
    const scan = variants.scan({ where: "chrom = 'chr2' AND pos BETWEEN 40000000 AND 41000000" });
    const { files } = await scan.explain();
    const result = { rows: await scan.count(), share: 1 - files.skipped / files.total };
    console.log(`${result.rows} calls, from ${files.total - files.skipped} of ${files.total} files`);
    return result;
  };
  const before = await query();
  await variants.optimize({ zOrderBy: ["chrom", "pos"], targetSize: 50_000 });
  const after = await query();
  assert(after.rows === before.rows && after.share < before.share / 4);
}

async function rollBack(variants) {
  step("A mistake is found by time travel, and rolled back");
  const { version } = await variants.update({ set: { qual: 0 }, where: "chrom = 'chr3'", userMetadata: "recalibrate" });
  const good = (at) => variants.scan({ version: at, where: "chrom = 'chr3' AND qual > 30" }).count();
  const [last] = await variants.history({ limit: 1 });
  console.log(
    `${last.operation} "${last.userMetadata}" took good calls from ${await good(version - 1)} to ${await good(version)}`,
  );
  const restored = await variants.restore({ version: version - 1 });
  assert.equal(await good(restored.version), await good(version - 1));
}

/** Keeps a count of calls for each sample, reading only the changes that it has not seen. */
async function refreshFeatures(variants, features) {
  const seen = await (await features.snapshot()).txnVersion("features");
  const { version } = await variants.snapshot();
  const deltas = new Map();
  for await (const row of variants.changes({ from: Number(seen ?? -1) + 1, to: version, columns: ["sample"] }).rows()) {
    const sign = row._change_type === "insert" || row._change_type === "update_postimage" ? 1 : -1;
    deltas.set(row.sample, (deltas.get(row.sample) ?? 0) + sign);
  }
  await features.merge(
    [...deltas].map(([sample, calls]) => ({ sample, calls })),
    {
      on: "target.sample = source.sample",
      whenMatched: [
        { where: "target.calls + source.calls = 0", delete: true },
        { update: { calls: "target.calls + source.calls" } },
      ],
      whenNotMatched: [{ insert: "*" }],
      txn: { appId: "features", version, expected: seen },
    },
  );
  const rows = await features.scan().toArray();
  assert.equal(
    rows.reduce((sum, row) => sum + row.calls, 0),
    await variants.count(),
  );
  console.log(`${rows.length} samples, as of version ${version}`);
}

async function erase(variants, features, sample) {
  step(`Sample ${sample} is erased for good`);
  await variants.delete({ where: sql`sample = ${sample}` });
  await refreshFeatures(variants, features);
  await variants.optimize({ purge: true, targetSize: 50_000 });
  // Nobody else is using this table. With readers at work, wait out the retention instead.
  const { files } = await variants.vacuum({ retention: 0, allowShortRetention: true });
  for (const name of await readdir(location, { recursive: true })) {
    if (!name.endsWith(".parquet") || name.startsWith("_delta_log")) continue;
    const rows = await readParquet(await openAsBlob(join(location, name)), { columns: ["sample"] });
    assert(rows.every((row) => row.sample !== sample));
  }
  console.log(
    `VACUUM removed ${files.length} files. No data file holds ${sample}; the log's statistics may until log cleanup.`,
  );
}

try {
  const variants = await createTable(location, {
    schema:
      "sample string not null, chrom string not null, pos int not null, ref string, alt string, qual double, info struct<DP: int>",
    constraints: { positive_position: "pos > 0" },
    properties: { "delta.enableDeletionVectors": "true", "delta.enableChangeDataFeed": "true" },
  });
  const features = await createTable(join(folder, "features"), { schema: "sample string, calls int" });
  await ingest(variants);
  await annotate(variants);
  await cluster(variants);
  await rollBack(variants);
  step("The change feed fills a feature table");
  await refreshFeatures(variants, features);
  await erase(variants, features, "S3");
} finally {
  await rm(folder, { recursive: true });
}
