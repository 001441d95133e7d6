import { checkOptions, hasCode } from "@varve/base";
import { createContext, TABLE_OPTIONS, type TableOptions } from "../../context.ts";
import { TableState } from "../../log/state.ts";
import { flag, type LongOptions, takeOptions } from "../../support/options.ts";
import { checkFiles } from "./file-check.ts";
import { asDamage, type Finding, Findings } from "./findings.ts";
import { checkLog } from "./log-check.ts";

export interface VerifyOptions extends TableOptions, LongOptions {
  /** Also reads every row, to check that the statistics and the constraints hold. */
  readonly deep?: boolean | undefined;
}

export interface VerifyResult {
  /** Whether no finding is an error. */
  readonly ok: boolean;
  /** The version whose files were checked. Undefined if the latest cannot be read. */
  readonly version: number | undefined;
  /** At most 100 of a kind, and then one that counts the rest. */
  readonly findings: readonly Finding[];
}

/**
 * Checks any engine's table: its whole log, and the files of its latest version. It changes nothing.
 * @throws {VarveError} TABLE_NOT_FOUND, UNSUPPORTED_FEATURE, or the store's own error. Damage is never thrown.
 */
export async function verifyTable(location: string | URL, given: VerifyOptions = {}): Promise<VerifyResult> {
  const options = takeOptions(given);
  checkOptions("verifyTable", options, [...TABLE_OPTIONS, "deep", "onProgress"]);
  const { signal, onProgress } = options;
  const deep = flag("deep", options.deep);
  const context = await createContext(location, options);
  const findings = new Findings();
  const inspection = { context, findings, signal };
  const listing = await checkLog(inspection);
  let version: number | undefined;
  try {
    const state = await TableState.load(context, { listing, unchecked: true, signal });
    await checkFiles(inspection, state, { deep, onProgress });
    version = state.version;
  } catch (error) {
    const isCheckpoints = findings.has("CHECKPOINT_UNREADABLE") && hasCode(error, "UNSUPPORTED_FEATURE");
    const { message } = isCheckpoints || hasCode(error, "VERSION_NOT_FOUND") ? error : asDamage(error);
    findings.add("error", "LOG_UNREADABLE", `The latest version cannot be read. ${message}`);
  }
  return { ok: !findings.hasErrors, version, findings: findings.list() };
}
