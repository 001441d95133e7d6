import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFile, link, mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { cachePath } from "@varve/conformance/cache";
import { installPeers } from "@varve/conformance/python";
import type { BackEnd, Case, Figures, RunRequest } from "./case.ts";
import type { OwnTable } from "./cases/own-table.ts";
import { datasetPath } from "./datasets.ts";
import { callPython, pythonEnvironment } from "./python.ts";
import { type Bucket, startBucket } from "./remote.ts";
import type { SideAddress } from "./side.ts";

export interface Plan {
  readonly size: number;
  readonly runs: number;
  /** How many new processes give the first-call figure. The first of them goes on to the other runs. */
  readonly firstCalls: number;
  readonly ownTable?: OwnTable | undefined;
  readonly natives: readonly BackEnd[];
  /** Whether to run the peers. */
  readonly peers: boolean;
  /** Whether to time writes with syncing too. */
  readonly synced: boolean;
  /** A folder for a CPU profile of each of Varve's sides. */
  readonly profile?: string | undefined;
}

/** Medians over the runs, except that memory is the peak of them all. */
export interface Measurement extends Figures {
  readonly runs: readonly number[];
  /** The first call of a new process. */
  readonly firstSeconds: number;
  /** With the default, which syncs. */
  readonly syncedSeconds?: number | undefined;
  /** What the judge found on disk, where the work writes. */
  readonly bytes?: number;
  readonly files?: number;
  readonly partitions?: number;
  /** What the last run asked of a remote store. */
  readonly requests?: number;
}

export type Outcome = Measurement | { readonly error: string };

export interface CaseResult {
  readonly name: string;
  readonly everyday: string | undefined;
  readonly note: string | undefined;
  readonly limits: Partial<Figures>;
  readonly filePerPartition: boolean;
  readonly varve: readonly { readonly native: BackEnd; readonly outcome: Outcome }[];
  readonly peers: readonly {
    readonly name: string;
    readonly target: number | undefined;
    readonly firstCallTarget: number | undefined;
    readonly routes: readonly { readonly name: string; readonly outcome: Outcome }[];
  }[];
}

type Command = readonly [program: string, ...args: string[]];

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Parquet files never change, so the copy shares them. */
async function copyTable(from: string, to: string): Promise<void> {
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) await mkdir(target).then(() => copyTable(source, target));
    else await (entry.name.endsWith(".parquet") ? link : copyFile)(source, target);
  }
}

function summarize(runs: readonly Figures[], firstSeconds: number): Measurement {
  const middle = (figure: keyof Figures): number | undefined =>
    runs[0]![figure] === undefined ? undefined : median(runs.map((run) => run[figure]!));
  const seconds = runs.map((run) => run.seconds);
  return {
    ...runs.at(-1)!,
    seconds: median(seconds),
    eventLoopMs: middle("eventLoopMs"),
    slowdown: middle("slowdown"),
    cpuPerEvent: middle("cpuPerEvent"),
    growth: middle("growth"),
    runs: seconds,
    firstSeconds,
  };
}

/** Runs one side `count` times in one process. After each run, the judge checks what it left. */
async function runProcess(
  [program, ...args]: Command,
  work: Case,
  request: Omit<RunRequest, "folder">,
  count: number,
  bucket: Bucket | undefined,
): Promise<Figures[]> {
  const env = { ...process.env, ...pythonEnvironment };
  const child = spawn(program, args, { env, stdio: ["pipe", "ignore", "pipe", "pipe"] });
  const closed = once(child, "close");
  let printed = "";
  child.stderr!.on("data", (chunk: Buffer) => {
    printed += chunk.toString();
  });
  // A side that dies is reported by its missing reply.
  child.stdin!.on("error", () => undefined);
  const replies = createInterface({ input: child.stdio[3] as Readable })[Symbol.asyncIterator]();
  const runs: Figures[] = [];
  await mkdir(cachePath("bench", "runs"), { recursive: true });
  try {
    while (runs.length < count) {
      const folder = await mkdtemp(cachePath("bench", "runs", `${work.name}-`));
      try {
        if (work.copies !== undefined) await copyTable(request.inputs[work.copies]!, folder);
        const isWritten = work.check.kind === "table";
        const remote = await bucket?.prepare(request.inputs.table!, isWritten);
        child.stdin!.write(`${JSON.stringify({ ...request, folder, remote })}\n`);
        const reply = await replies.next();
        if (reply.done) throw new Error(`ended with ${(await closed).find(Boolean)}: ${printed.slice(-2000)}`);
        if (remote && isWritten) await bucket?.download(remote, folder);
        const onDisk = await callPython<object>("judge", work.check.kind, folder, work.check, request.inputs);
        runs.push({ ...(JSON.parse(reply.value) as Figures), ...onDisk, ...(bucket && { requests: bucket.requests }) });
      } finally {
        await rm(folder, { recursive: true });
      }
    }
    return runs;
  } finally {
    child.stdin!.end();
    await closed;
  }
}

async function measureSide(
  command: Command,
  work: Case,
  request: Omit<RunRequest, "folder">,
  plan: Plan,
  bucket: Bucket | undefined,
): Promise<Outcome> {
  try {
    const firsts: Figures[] = [];
    while (firsts.length < plan.firstCalls - 1) firsts.push(...(await runProcess(command, work, request, 1, bucket)));
    const all = await runProcess(command, work, request, plan.runs + Math.min(1, plan.firstCalls), bucket);
    return summarize(all.slice(-plan.runs), median([...firsts, all[0]!].map(({ seconds }) => seconds)));
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}

function nodeCommand(address: SideAddress, flags: readonly string[] = []): Command {
  const side = fileURLToPath(new URL(`side${extname(import.meta.url)}`, import.meta.url));
  return [process.execPath, ...process.execArgv, ...flags, side, JSON.stringify(address)];
}

/** Measures Varve and each route of each peer in turn. */
export async function measureCase(work: Case, plan: Plan): Promise<CaseResult> {
  const bucket = work.latencyMs === undefined ? undefined : await startBucket(work.latencyMs);
  try {
    return await measureSides(work, plan, bucket);
  } finally {
    await bucket?.stop();
  }
}

async function measureSides(work: Case, plan: Plan, bucket: Bucket | undefined): Promise<CaseResult> {
  const inputs: Record<string, string> = {};
  for (const [name, dataset] of Object.entries(work.inputs)) inputs[name] = await datasetPath(dataset);
  const request = { inputs, params: work.params ?? {}, options: { native: "off", fsync: false } } as const;
  const address = { name: work.name, size: plan.size, ownTable: plan.ownTable };

  const varve: CaseResult["varve"][number][] = [];
  for (const native of work.backEnd ? [work.backEnd] : plan.natives) {
    const profileName = `--cpu-prof-name=${work.name}-${native}.cpuprofile`;
    const flags = plan.profile === undefined ? [] : ["--cpu-prof", `--cpu-prof-dir=${plan.profile}`, profileName];
    const own = (fsync: boolean) => ({ ...request, options: { native, fsync } }) as const;
    let outcome = await measureSide(nodeCommand(address, flags), work, own(false), plan, bucket);
    if (work.syncs && native === "require" && plan.synced && !("error" in outcome)) {
      const once = { ...plan, firstCalls: Math.min(1, plan.firstCalls) };
      const synced = await measureSide(nodeCommand(address), work, own(true), once, bucket);
      outcome = "error" in synced ? synced : { ...outcome, syncedSeconds: synced.seconds };
    }
    varve.push({ native, outcome });
  }

  const peers: CaseResult["peers"][number][] = [];
  for (const [peerIndex, peer] of plan.peers ? work.peers.entries() : []) {
    const routes: { name: string; outcome: Outcome }[] = [];
    for (const [routeIndex, route] of peer.routes.entries()) {
      const command: Command =
        typeof route === "string"
          ? [await installPeers(), "-m", "varve_bench.side", route]
          : nodeCommand({ ...address, route: [peerIndex, routeIndex] });
      const name = typeof route === "string" ? route : route.name;
      routes.push({ name, outcome: await measureSide(command, work, request, plan, bucket) });
    }
    peers.push({ name: peer.name, target: peer.target, firstCallTarget: peer.firstCallTarget, routes });
  }
  return {
    name: work.name,
    everyday: work.everyday,
    note: work.note,
    limits: work.limits ?? {},
    filePerPartition: work.filePerPartition ?? false,
    varve,
    peers,
  };
}
