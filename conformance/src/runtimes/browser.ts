import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { ConformanceError } from "../errors.ts";
import { LOOPBACK } from "../servers/launch.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`,
];

/** Starts the Chromium on PATH, or the program that CHROMIUM names: headless, and able to reach only loopback. */
export async function launchBrowser(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (executablePath === undefined)
    throw new ConformanceError("NOT_FOUND", "There is no chromium on PATH. Install it, or set CHROMIUM to its path.");
  return await chromium.launch({ executablePath, args: FLAGS });
}
