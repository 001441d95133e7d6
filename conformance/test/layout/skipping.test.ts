import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openTable } from "@varve/table";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { deltaRs } from "../../src/delta-rs.ts";

const directory = await mkdtemp(join(tmpdir(), "varve-skipping-"));
afterAll(() => rm(directory, { recursive: true }));

const targetSize = 600_000;

const WRITE_VARIANTS = `
import numpy as np
random = np.random.default_rng(1)
count = 1_000_000
def pick(choices, weights=None):
    return pa.array(choices).take(random.choice(len(choices), count, p=weights))
weights = np.ones(24) / np.arange(1, 25) ** input["skew"]
rows = pa.table({
    "id": np.arange(count),
    "chrom": pick([f"chr{name}" for name in [*range(1, 23), "X", "Y"]], weights / weights.sum()),
    "pos": (random.random(count) ** (1 + 2 * input["skew"]) * 200_000_000).astype(np.int32),
    "ref": pick(list("ACGT")),
    "alt": pick(list("ACGT")),
    "qual": random.random(count) * 100,
    "depth": random.integers(1, 200, count, dtype=np.int32),
    "sample": pick([f"sample-{number:04}" for number in range(2000)]),
    "rsid": pa.array(random.integers(1, 10**9, count), mask=random.random(count) < 0.3).cast(pa.string()),
    "called_at": pa.array(1_700_000_000_000_000 + random.integers(0, 10**12, count), pa.timestamp("us", "UTC")),
})
deltalake.write_deltalake(input["path"], rows)
`;

/** The mean share of rows in the files whose logged bounds meet a query, over a grid of queries. */
const MEASURE = `
import numpy as np
table = deltalake.DeltaTable(input)
files = pa.table(table.get_add_actions(flatten=True)).to_pydict()
rows = np.array(files["num_records"]) / sum(files["num_records"])
chroms = [f"chr{name}" for name in [*range(1, 23), "X", "Y"]]
on_chrom = [np.array([low <= chrom <= high for low, high in zip(files["min.chrom"], files["max.chrom"])]) for chrom in chroms]
on_pos = [(np.array(files["min.pos"]) < start + 10**6) & (np.array(files["max.pos"]) >= start) for start in range(0, 200 * 10**6, 10**6)]
def share(selections):
    return float(np.mean([rows[selected].sum() for selected in selections]))
result = {
    "files": len(rows),
    "locus": share([a & b for a in on_chrom for b in on_pos]),
    "chrom": share(on_chrom),
    "pos": share(on_pos),
    "totals": str(query(table, "SELECT count(*), sum(id), sum(id % 1000 * pos) FROM t").to_pylist()),
}
`;

describe.each([
  ["even", 0],
  ["skewed", 1],
])("on 1M %s variants", (name, skew) => {
  const source = join(directory, name);
  let peer = { locus: 0, totals: "" };

  async function sharesAfter(copy, rearrange) {
    const path = `${source}-${copy}`;
    await cp(source, path, { recursive: true });
    await rearrange(path);
    const shares = await deltaRs.python(MEASURE, path);
    const percent = (key) => `${key} ${(shares[key] * 100).toFixed(1)}%`;
    console.info(
      `${name}, ${copy}: ${shares.files} files; rows read by ${["locus", "chrom", "pos"].map(percent).join(", ")}`,
    );
    return shares;
  }

  beforeAll(async () => {
    await deltaRs.python(WRITE_VARIANTS, { path: source, skew });
    const zOrder = `deltalake.DeltaTable(input).optimize.z_order(["chrom", "pos"], target_size=${targetSize}, writer_properties=deltalake.WriterProperties(compression="SNAPPY"))`;
    peer = await sharesAfter("delta-rs", (path) => deltaRs.python(zOrder, path));
  });

  test.each([
    ["z-order", (table) => table.optimize({ zOrderBy: ["chrom", "pos"], targetSize })],
    ["clustering", (table) => table.clusterBy(["chrom", "pos"]).then(() => table.optimize({ targetSize }))],
  ])("after %s a 1 Mb locus is within 2.5% of the rows, and half of what delta-rs leaves", async (copy, rearrange) => {
    const shares = await sharesAfter(copy, async (path) => rearrange(await openTable(path, { fsync: false })));
    expect(shares.totals).toBe(peer.totals);
    expect(shares.files).toBeLessThanOrEqual(100);
    expect(shares.locus).toBeLessThanOrEqual(Math.min(0.025, peer.locus / 2));
    expect(Math.max(shares.chrom, shares.pos)).toBeLessThan(0.25);
  });
});
