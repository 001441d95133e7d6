// Node takes longer to find and compile the command's several hundred modules than a small command takes to run.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { node } from "./shell.mjs";

const load = createRequire(import.meta.url);

/** Points `dist/cli/bin.js` at one bundle, in which each command's modules still start on demand. */
export function bundleCommand(root) {
  const { dependencies, optionalDependencies } = load(join(root, "package.json"));
  // The bundle lies one folder below dist, as the addon's loader expects of itself.
  const inFolder = (name) => join(root, "dist", "cli", name);
  // It is loaded here, since the steps that import this file also run before anything is installed.
  const { outputFiles } = load("esbuild").buildSync({
    absWorkingDir: root,
    entryPoints: [inFolder("run.js")],
    write: false,
    bundle: true,
    // Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    format: "cjs",
    platform: "node",
    target: "node20.19",
    // This name and importModule come from command-loader.mjs, since a script has no module system of its own.
    define: { "import.meta.url": "moduleUrl" },
    // The root's own would send each package to its source.
    tsconfigRaw: {},
    // Every expression would wait for the hash functions to load.
    external: [
      ...Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => name !== "@noble/hashes"),
      "./dist/wasm/binary.js",
    ],
    logLevel: "error",
  });
  writeFileSync(
    inFolder("command.cjs"),
    outputFiles[0].text.replace("./dist/wasm/", "../wasm/").replace(/(?<![\w.$])import\(/g, "importModule("),
  );
  copyFileSync(new URL("command-loader.mjs", import.meta.url), inFolder("command-loader.js"));
  writeFileSync(
    inFolder("bin.js"),
    readFileSync(inFolder("bin.js"), "utf8").replace("./run.js", "./command-loader.js"),
  );
  node(["scripts/lib/warm-command.mjs"], { quiet: true });
}
