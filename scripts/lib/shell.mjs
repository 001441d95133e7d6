import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const inCi = !["", "0", "false"].includes(process.env.CI ?? "");

/** A failure that its message explains, so it needs no stack. */
export class StepFailed extends Error {}

export function readJson(...path) {
  return JSON.parse(readFileSync(join(root, ...path), "utf8"));
}

/** Runs a program in the repository's root. Progress belongs on stderr, so `quiet` sends its output there. */
export function run(program, args, { env, quiet = false } = {}) {
  const { status, signal, error } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["inherit", quiet ? 2 : "inherit", "inherit"],
    // On Windows npx is a batch file.
    shell: process.platform === "win32" && program === "npx",
  });
  if (status === 0) return;
  throw new StepFailed(`Failed (${error?.message ?? signal ?? `status ${status}`}): ${[program, ...args].join(" ")}`);
}

export function node(args, options) {
  run(process.execPath, args, options);
}

/** Runs a TypeScript file against the packages' sources, with no build. */
export function runSource(file, args = []) {
  node(["--conditions=@varve/source", "--import", "tsx", file, ...args]);
}

export function vitest(project, args) {
  node(["node_modules/vitest/vitest.mjs", "run", "--project", project, ...args]);
}

/** Runs the pinned pnpm, which need not be installed. */
export function pnpm(args) {
  const env = { VARVE_BUILDING: "1", TURBO_TELEMETRY_DISABLED: "1", TURBO_NO_UPDATE_NOTIFIER: "1", DO_NOT_TRACK: "1" };
  run("npx", ["--yes", "--prefer-offline", readJson("package.json").packageManager, ...args], { env, quiet: true });
}

/** Runs a script's steps with its arguments, and ends at the first that fails. */
export function main(steps) {
  try {
    const [major, minor] = process.versions.node.split(".").map(Number);
    if (major < 20 || (major === 20 && minor < 19)) {
      throw new StepFailed(`Varve needs Node 20.19 or later, and this is ${process.versions.node}.`);
    }
    steps(process.argv.slice(2));
  } catch (error) {
    if (!(error instanceof StepFailed)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
