export { commandAdapter } from "./adapter.ts";
export type { Case } from "./cases.ts";
export { type Additions, runCommand } from "./command.ts";
export type { Adapter, Filter, Question, Reply, Result, Verdict } from "./protocol.ts";
export { featureTable, junitReport } from "./reports.ts";
export { CASES, type RunOptions, runKit } from "./run.ts";
export { formatTable } from "./text-table.ts";
export { varveAdapter } from "./varve.ts";
