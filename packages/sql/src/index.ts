export type { TableSource } from "./catalog.ts";
export { type MirrorOptions, mirror } from "./mirror/mirror.ts";
export type { MirrorSync } from "./mirror/outcome.ts";
export type { StatementResult } from "./result.ts";
export { type ExecuteOptions, openSession, type Session, type SessionOptions } from "./session.ts";
export { type Dialect, isComplete, splitStatements } from "./text/outline.ts";
export type { StatementParameters } from "./text/parameters.ts";
export { type ToDuckDbOptions, toDuckDb } from "./to-duckdb.ts";
