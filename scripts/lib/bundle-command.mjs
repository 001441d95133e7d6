// Node takes longer to find and link the command's several hundred modules than a small command takes to run.
import { createRequire } from "node:module";
import { join } from "node:path";

const load = createRequire(import.meta.url);

/** Replaces `dist/cli/bin.js` by a bundle, in which each command is still a chunk that loads on demand. */
export function bundleCommand(root) {
  const { dependencies, optionalDependencies } = load(join(root, "package.json"));
  // It is loaded here, since the steps that import this file also run before anything is installed.
  load("esbuild").buildSync({
    absWorkingDir: root,
    entryPoints: ["dist/cli/bin.js"],
    // Every chunk lies one folder below dist, as the addon's loader expects of itself.
    outdir: "dist/cli",
    chunkNames: "bin-[name]-[hash]",
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    // Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    format: "esm",
    platform: "node",
    target: "node20.19",
    // The root's own would send each package to its source.
    tsconfigRaw: {},
    external: Object.keys({ ...dependencies, ...optionalDependencies }),
    logLevel: "error",
  });
}
