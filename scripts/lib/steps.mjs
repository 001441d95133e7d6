import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addonFiles, workspacePackages } from "./packages.mjs";
import { inCi, node, pnpm, root, StepFailed } from "./shell.mjs";
import { assemble, syncManifest } from "./umbrella.mjs";

function dependenciesHash() {
  const folders = [".", "conformance", "bench", ...workspacePackages().map(({ name }) => `packages/${name}`)];
  const hash = createHash("sha256");
  for (const file of ["pnpm-lock.yaml", ...folders.map((folder) => `${folder}/package.json`)]) {
    hash.update(readFileSync(join(root, file)));
  }
  return hash.digest("hex");
}

/** Installs the workspace, unless that has been done for these very manifests. */
export function install() {
  syncManifest();
  const stamp = join(root, "node_modules", ".varve-installed");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === dependenciesHash()) return;
  pnpm([
    "install",
    inCi ? "--frozen-lockfile" : "--no-frozen-lockfile",
    // The build needs its tools even under NODE_ENV=production, and may replace a node_modules that npm made.
    "--prod=false",
    "--config.confirmModulesPurge=false",
    "--config.updateNotifier=false",
  ]);
  writeFileSync(stamp, dependenciesHash());
}

function whyNoAddon() {
  if (process.env.VARVE_NATIVE === "0") return "VARVE_NATIVE is 0";
  if (spawnSync("cargo", ["--version"]).status !== 0) return "Rust (cargo) was not found";
  return undefined;
}

function buildAddon(required) {
  const reason = whyNoAddon();
  if (reason === undefined) node(["packages/native/scripts/build.mjs"], { quiet: true });
  else if (!required) console.error(`${reason}, so the addon is not built: Varve uses its TypeScript path.`);
  if (required && (reason !== undefined || addonFiles().length === 0)) {
    throw new StepFailed(`CI requires the addon, but ${reason ?? "its build left no .node file"}.`);
  }
}

/** Installs, then builds the addon, its WebAssembly, the packages, the umbrella, and the private packages named in `also`. */
export function build({ also = [], requireAddon = false } = {}) {
  install();
  buildAddon(requireAddon);
  node(["packages/native/scripts/build-wasm.mjs", ...(requireAddon ? ["--required"] : [])]);
  // tsc leaves behind the output of a source that is gone. turbo's cache puts back the rest.
  const folders = [...workspacePackages().map(({ name }) => `packages/${name}`), ...also];
  for (const folder of folders) rmSync(join(root, folder, "dist"), { recursive: true, force: true });
  const filters = folders.map((folder) => `--filter=./${folder}`);
  pnpm(["exec", "turbo", "run", "build", "--output-logs=errors-only", ...filters]);
  assemble();
}
