import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { addonFiles } from "./packages.mjs";
import { node, root } from "./shell.mjs";

/** Runs a TypeScript file as one bundle of the packages' sources, which is much faster than a loader. */
export function runBundled(file, args, { withAddon = false } = {}) {
  // Loaded only now, since a fresh clone has no esbuild until it is installed.
  const { buildSync } = createRequire(import.meta.url)("esbuild");
  mkdirSync(join(root, ".cache"), { recursive: true });
  const folder = mkdtempSync(join(root, ".cache", "bundle-"));
  const outfile = join(folder, "dist", "main.mjs");
  try {
    buildSync({
      entryPoints: [join(root, file)],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      conditions: ["@varve/source"],
      external: ["@duckdb/*"],
      // For the CommonJS dependencies, which require Node's own modules.
      banner: { js: 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
    });
    // The loader looks one folder above its own code.
    for (const name of withAddon ? addonFiles() : [])
      copyFileSync(join(root, "packages/native", name), join(folder, name));
    node([outfile, ...args]);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
