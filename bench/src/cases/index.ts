import type { Cases } from "../case.ts";
import { appendCases } from "./appends.ts";
import { bigLogCases } from "./big-log.ts";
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
  bigLogCases,
  parquetCases,
  roaringCases,
  remoteCases,
];

export { memoryCases };
export const speedCases: Cases = (size) => MODULES.flatMap((cases) => cases(size));
export const allCases: Cases = (size) => [...speedCases(size), ...memoryCases(size)];
