import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, join, posix, relative, resolve } from "node:path";
import type { Question, Reply } from "@varve/kit";
import { cachePath, ensure, fingerprint, repositoryRoot } from "../cache.ts";
import { corpusPath, corpusSets } from "../corpus.ts";
import { ConformanceError } from "../errors.ts";
import { callKit, referees } from "./referees.ts";

/** A table, a question, its answer, and where the answer came from. */
export interface Case {
  readonly id: string;
  readonly features: readonly string[];
  readonly question: Omit<Question, "output">;
  readonly answer:
    | { readonly arrow: string; readonly version?: number; readonly files?: readonly string[] }
    /** A refusal whose message matches this regular expression, in any case. */
    | { readonly refusal: string }
    /** A refusal that names one of these data files, which the table lacks. */
    | { readonly missingFiles: readonly string[] };
  readonly source: "expected/" | "delta-rs" | "spark" | "protocol";
  /** Compare variants by value, since shredded ones have no stored bytes to keep. */
  readonly decodeVariants?: boolean | undefined;
}

/** An entry of `rulings.json`: a table whose answers need a decision, and why. It has no time-travel case. */
interface Ruling {
  readonly why: string;
  readonly referee?: "delta-rs" | "spark";
  readonly refusal?: string;
  readonly ignoreExpected?: boolean;
  readonly decodeVariants?: boolean;
}

export interface CorpusTable {
  readonly id: string;
  readonly path: string;
}

const RULINGS = join(repositoryRoot, "conformance", "rulings.json");
const SETS = [
  { id: "delta-rs", corpus: "delta-rs", folder: "crates/test/tests/data" },
  { id: "kernel-golden", corpus: "delta-kernel-rs", folder: "kernel/tests/golden_data" },
  { id: "kernel-data", corpus: "delta-kernel-rs", folder: "kernel/tests/data" },
] as const;

/** Every folder of the three sets that has a log, and the one that is there to lack it. */
export async function corpusTables(): Promise<CorpusTable[]> {
  const tables: CorpusTable[] = [];
  for (const set of SETS) {
    const root = join(await corpusPath(set.corpus), set.folder);
    for (const entry of (await readdir(root, { recursive: true })).sort()) {
      const isLog = basename(entry) === "_delta_log";
      if (!isLog && entry !== "no-delta-log-folder/delta") continue;
      const path = join(root, isLog ? dirname(entry) : entry);
      tables.push({ id: `${set.id}/${relative(root, path).replace(/\/delta(?=\/|$)/, "")}`, path });
    }
  }
  return tables;
}

/** Paths in one spelling and order: relative where they lie inside the table. */
export function normalizeFiles(table: string, files: readonly string[]): string[] {
  const absolute = files.map((file) => posix.resolve(table, file.replace(/^file:\/*/, "/")));
  return absolute.map((file) => (file.startsWith(`${table}/`) ? file.slice(table.length + 1) : file)).sort();
}

async function casesAt(
  table: CorpusTable,
  ruling: Ruling | undefined,
  folder: string,
  version?: number,
): Promise<Case[]> {
  const found = await callKit<string[]>("features", "features", table.path);
  const features = version === undefined ? found : [...found, "timeTravel"];
  const suffix = version === undefined ? "" : `@${version}`;
  const make = (ask: Question["ask"], source: Case["source"], answer: Case["answer"]): Case => ({
    id: `${table.id}${suffix}: ${ask}`,
    features: "arrow" in answer ? features : [...features, "refusals"],
    question: { ask, table: table.path, version },
    answer,
    source,
    decodeVariants: ruling?.decodeVariants,
  });
  if (ruling?.refusal !== undefined) return [make("rows", "protocol", { refusal: ruling.refusal })];

  const referee = ruling?.referee ?? "delta-rs";
  const outputOf = (ask: Question["ask"]): string => join(folder, `${ask}${suffix}.arrow`);
  const consult = async (ask: Question["ask"]): Promise<Reply> => {
    const reply = await referees[referee].answer({ ask, table: table.path, version, output: outputOf(ask) });
    if (reply.refused === undefined) return reply;
    const message = `${referee} gave no ${ask} for ${table.id}${suffix}, so rulings.json must decide: ${reply.refused}`;
    throw new ConformanceError("PEER_ERROR", message, { table: table.id });
  };

  const reply = await consult("state");
  const files = normalizeFiles(table.path, reply.files!);
  const state = make("state", referee, { arrow: outputOf("state"), version: reply.version, files });
  const missingFiles = files.filter((file) => !existsSync(resolve(table.path, file))).map((file) => basename(file));
  if (missingFiles.length > 0) return [state, make("rows", referee, { missingFiles })];

  const expected = join(table.path, "..", "expected");
  const hasExpected = version === undefined && !ruling?.ignoreExpected && existsSync(expected);
  if (hasExpected) await callKit("compare", "import_expected", expected, outputOf("state"), outputOf("rows"));
  else await consult("rows");
  return [state, make("rows", hasExpected ? "expected/" : referee, { arrow: outputOf("rows") })];
}

async function computeCases(table: CorpusTable, ruling: Ruling | undefined, folder: string): Promise<Case[]> {
  const latest = await casesAt(table, ruling, folder);
  const { answer } = latest[0]!;
  const version = "version" in answer ? answer.version! : 0;
  const keepsHistory = existsSync(join(table.path, "_delta_log", `${"0".repeat(20)}.json`));
  const hasData = latest.every((found) => "arrow" in found.answer);
  if (ruling !== undefined || version === 0 || !keepsHistory || !hasData) return latest;
  return [...latest, ...(await casesAt(table, ruling, folder, version >> 1))];
}

async function readSources(...paths: readonly string[]): Promise<string[]> {
  return Promise.all(paths.map((path) => readFile(join(repositoryRoot, "conformance", path), "utf8")));
}

/** A table's cases. The referees are asked once, and their answers kept in the cache. */
export async function casesOf(table: CorpusTable): Promise<Case[]> {
  const ruling = (JSON.parse(await readFile(RULINGS, "utf8")) as Record<string, Ruling>)[table.id];
  const kit = ["compare", "features"].map((name) => `python/varve_peers/kit/${name}.py`);
  const adapters = ["delta_rs", "spark"].map((name) => `../packages/kit/adapters/${name}_adapter.py`);
  const sources = await readSources(
    "python/requirements.txt",
    "python/pom.xml",
    "src/kit/cases.ts",
    ...kit,
    ...adapters,
  );
  const folder = cachePath("answers", table.id);
  await ensure(folder, fingerprint(JSON.stringify([table, ruling, corpusSets]), ...sources), async () => {
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, "cases.json"), JSON.stringify(await computeCases(table, ruling, folder)));
  });
  return JSON.parse(await readFile(join(folder, "cases.json"), "utf8")) as Case[];
}
