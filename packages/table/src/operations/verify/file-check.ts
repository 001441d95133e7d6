import { hasCode, VarveError } from "@varve/base";
import { type AddFile, decodePath, parsePartitionValues, recordCountOf } from "@varve/delta-protocol";
import { addressOf, locate } from "../../context.ts";
import type { TableState } from "../../log/state.ts";
import { DataFile } from "../../scan/data-file.ts";
import { readDeletedRows, vectorPath } from "../../scan/deleted-rows.ts";
import { planFiles } from "../../scan/plan.ts";
import { StatisticsCheck } from "../../scan/statistics-check.ts";
import type { LongOptions } from "../../support/options.ts";
import { mapAhead, pacer } from "../../support/streams.ts";
import { FeatureCheck } from "./feature-check.ts";
import { asDamage, type Finding, type FindingCode, type Inspection } from "./findings.ts";
import { type RuleCheck, ruleCheckOf } from "./rule-check.ts";

type Signal = AbortSignal | undefined;

interface Problem {
  readonly code: FindingCode;
  readonly message: string;
  readonly isWarning?: boolean | undefined;
}

async function checkPresence({ context }: TableState, add: AddFile, signal: Signal): Promise<Problem[]> {
  const { store, key } = await locate(context, add.path);
  const info = await store.head(key, { signal });
  if (info === undefined) return [{ code: "FILE_MISSING", message: "is missing." }];
  if (info.size === add.size) return [];
  return [{ code: "FILE_SIZE_DIFFERS", message: `has ${info.size} bytes, but the log says ${add.size}.` }];
}

function checkPartitionValues({ config, context }: TableState, add: AddFile): Problem[] {
  return config.partitionFields.flatMap((field): Problem | [] => {
    try {
      const text = add.partitionValues.get(config.physicalPath([field.name])[0]!);
      parsePartitionValues(field, [text], { timeZone: context.timeZone });
      if (text || field.nullable) return [];
      return { code: "PARTITION_VALUE_INVALID", message: `has no value for ${field.name}, which is NOT NULL.` };
    } catch (error) {
      return { code: "PARTITION_VALUE_INVALID", message: `has a bad partition value. ${asDamage(error).message}` };
    }
  });
}

async function checkVector({ context }: TableState, add: AddFile, signal: Signal): Promise<Problem[]> {
  const { deletionVector } = add;
  if (deletionVector === undefined) return [];
  try {
    const { maximum = -1 } = await readDeletedRows(context, deletionVector, signal);
    const records = recordCountOf(add) ?? Number.POSITIVE_INFINITY;
    if (maximum < records) return [];
    return [{ code: "VECTOR_INVALID", message: `has ${records} rows, but its vector deletes row ${maximum}.` }];
  } catch (error) {
    if (!hasCode(error, "FILE_NOT_FOUND"))
      return [{ code: "VECTOR_INVALID", message: `has a bad deletion vector. ${asDamage(error).message}` }];
    return [
      { code: "VECTOR_MISSING", message: `has lost its deletion vector, ${decodePath(vectorPath(deletionVector)!)}.` },
    ];
  }
}

/** Reads every live row of a file. */
async function checkRows(state: TableState, add: AddFile, checkRules: RuleCheck, signal: Signal): Promise<Problem[]> {
  const { config, context } = state;
  const file = await DataFile.open(state, add, signal);
  const statistics = new StatisticsCheck(config, file, context.timeZone);
  const pace = pacer(signal);
  const problems: Problem[] = [];
  for (const rowGroup of file.parquet.rowGroups.keys()) {
    for (const batch of await file.read(rowGroup, config.schema, file.liveRows(rowGroup), signal)) {
      await statistics.add(batch, rowGroup, signal);
      try {
        if (problems.length === 0) await checkRules(batch);
      } catch (error) {
        if (!(error instanceof VarveError)) throw error;
        const reason = error.reason ?? error.message;
        problems.push({ code: "CONSTRAINT_BROKEN", message: `breaks a rule of the table. ${reason}` });
      }
    }
    await pace();
  }
  const wrong = statistics.problems();
  if (wrong.length === 0) return problems;
  const isWarning = wrong.every(({ isBelieved }) => !isBelieved);
  const what = isWarning ? "wrong statistics, which Varve ignores" : "wrong statistics";
  const message = `has ${what}: ${wrong.map(({ text }) => text).join("; ")}.`;
  return [...problems, { code: "STATISTICS_WRONG", message, isWarning }];
}

/** Checks the files of one version: that they and their vectors are there, and if `deep`, what they hold. */
export async function checkFiles(
  inspection: Inspection,
  state: TableState,
  { deep, onProgress }: { deep: boolean } & LongOptions,
): Promise<void> {
  const { context, findings, signal } = inspection;
  const checkRules = deep ? ruleCheckOf(state, findings) : undefined;
  const features = new FeatureCheck(state.config, state.version, findings);
  const seen = new Set<string>();
  const check = async (add: AddFile, signal: AbortSignal): Promise<Problem[]> => {
    try {
      const address = JSON.stringify(addressOf(context, add.path));
      if (seen.has(address)) return [{ code: "FILE_LISTED_TWICE", message: "is live twice, so its rows are too." }];
      seen.add(address);
      const problems = [
        ...checkPartitionValues(state, add),
        ...(await checkPresence(state, add, signal)),
        ...(await checkVector(state, add, signal)),
      ];
      return checkRules && problems.length === 0 ? await checkRows(state, add, checkRules, signal) : problems;
    } catch (error) {
      if (hasCode(error, "UNSUPPORTED_FEATURE", "PATH_OUTSIDE_TABLE"))
        return [{ code: "NOT_CHECKED", message: `was not checked. ${error.message}` }];
      return [{ code: "FILE_UNREADABLE", message: `cannot be read. ${asDamage(error).message}` }];
    }
  };
  const work = async ({ add }: { add: AddFile }, signal: AbortSignal) => ({ add, problems: await check(add, signal) });
  let files = 0;
  let rows = 0;
  for await (const { add, problems } of mapAhead(
    planFiles(state, { signal }),
    { width: deep ? 2 : 32, signal },
    work,
  )) {
    const path = readablePath(add.path);
    features.add(add, path);
    for (const { code, message, isWarning } of problems) {
      const severity: Finding["severity"] = isWarning || code === "NOT_CHECKED" ? "warning" : "error";
      findings.add(severity, code, `The data file ${path} ${message}`, { path, version: state.version });
    }
    rows += recordCountOf(add) ?? 0;
    onProgress?.({ phase: "read", rows, files: ++files });
  }
  features.finish();
}

function readablePath(logged: string): string {
  try {
    return decodePath(logged);
  } catch {
    return logged;
  }
}
