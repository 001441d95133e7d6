// One Node side of a case, in a process of its own. Each line of input is a run, and gets a line in reply.
import { writeSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Figures, RunRequest } from "./case.ts";
import { allCases } from "./cases/index.ts";
import { type OwnTable, ownTableCases } from "./cases/own-table.ts";

export interface SideAddress {
  readonly name: string;
  readonly size: number;
  readonly ownTable?: OwnTable | undefined;
  /** The indices of a peer and of its route. Absent for Varve. */
  readonly route?: readonly [peer: number, route: number];
}

const REPLY_DESCRIPTOR = 3;

async function time<T>(work: () => T | Promise<T>, figures: Partial<Figures>): Promise<T> {
  const start = performance.now();
  let lastTurn = start;
  let longest = 0;
  const turn = (): void => {
    const now = performance.now();
    longest = Math.max(longest, now - lastTurn);
    lastTurn = now;
  };
  const timer = setInterval(turn, 4);
  try {
    return await work();
  } finally {
    turn();
    clearInterval(timer);
    figures.seconds = (lastTurn - start) / 1000;
    figures.eventLoopMs = longest;
    figures.peakBytes ??= process.resourceUsage().maxRSS * 1024;
  }
}

const { name, size, ownTable, route } = JSON.parse(process.argv[2]!) as SideAddress;
const found = (ownTable ? ownTableCases(ownTable) : allCases(size)).find((candidate) => candidate.name === name);
const side = route === undefined ? found?.varve : found?.peers[route[0]]?.routes[route[1]];
if (typeof side !== "function") throw new Error(`There is no Node side at ${process.argv[2]}.`);

for await (const line of createInterface({ input: process.stdin })) {
  const figures: Partial<Figures> = {};
  await side({ ...(JSON.parse(line) as RunRequest), figures, time: (work) => time(work, figures) });
  writeSync(REPLY_DESCRIPTOR, `${JSON.stringify(figures)}\n`);
}
