import type { Case, Cases } from "../case.ts";
import { appendCases } from "./appends.ts";
import { bigLogCases } from "./big-log.ts";
import { browserCases } from "./browser.ts";
import { changeRowsCases } from "./change-rows.ts";
import { everydayReadCases } from "./everyday-reads.ts";
import { everydayWriteCases } from "./everyday-writes.ts";
import { locusCases } from "./locus.ts";
import { lookupCases } from "./lookup.ts";
import { memoryCases } from "./memory.ts";
import { optimizeCases } from "./optimize.ts";
import { parquetCases } from "./parquet.ts";
import { remoteCases } from "./remote.ts";
import { roaringCases } from "./roaring.ts";
import { scanCases } from "./scan.ts";
import { sqlCases } from "./sql.ts";
import { streamCases } from "./stream.ts";
import { writeCases } from "./write.ts";

const MODULES: readonly Cases[] = [
  everydayReadCases,
  everydayWriteCases,
  scanCases,
  writeCases,
  lookupCases,
  sqlCases,
  changeRowsCases,
  optimizeCases,
  locusCases,
  appendCases,
  streamCases,
  bigLogCases,
  parquetCases,
  browserCases,
  roaringCases,
  remoteCases,
];

export { memoryCases };

/** Some everyday rows again, on WebAssembly with worker threads. */
function onWasm({ everyday, syncs, limits, ...work }: Case): Case[] {
  if (!/^tpch-(scan|write|filter-range)$/.test(work.name)) return [];
  const peers = work.peers.flatMap(({ name, routes }) => (name === "delta-rs" ? { name, routes, target: 0.8 } : []));
  return [{ ...work, name: work.name.replace("tpch", "wasm"), backEnd: "wasm", peers }];
}

export const speedCases: Cases = (size) => {
  const all = MODULES.flatMap((cases) => cases(size));
  return [...all, ...all.flatMap(onWasm)];
};
export const allCases: Cases = (size) => [...speedCases(size), ...memoryCases(size)];
