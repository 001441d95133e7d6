// Writes the API reference, from the built declarations, into the folder given or else `reference/`.
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { main, readJson, root, run } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

/** TypeDoc needs the compiler's JavaScript API, which the repository's own TypeScript lacks. */
const TOOLS = ["typedoc@0.28.14", "typescript@5.9.3"];

main(([out = join(root, "reference")]) => {
  build();
  const { exports } = readJson("package.json");
  const entryPoints = Object.entries(exports).flatMap(([path, { types }]) =>
    types && path !== "." ? join(root, types) : [],
  );
  const compilerOptions = { target: "es2024", module: "nodenext", skipLibCheck: true, types: [] };
  const typedocOptions = {
    entryPoints,
    name: "Varve",
    readme: "none",
    disableSources: true,
    validation: false,
    logLevel: "Warn",
  };
  const settings = join(root, ".cache", "reference.tsconfig.json");
  mkdirSync(join(root, ".cache"), { recursive: true });
  writeFileSync(settings, JSON.stringify({ compilerOptions, files: entryPoints, typedocOptions }));
  run("npx", [
    "--yes",
    "--prefer-offline",
    ...TOOLS.map((tool) => `--package=${tool}`),
    "typedoc",
    "--tsconfig",
    settings,
    "--out",
    resolve(out),
  ]);
  console.log(resolve(out, "index.html"));
});
