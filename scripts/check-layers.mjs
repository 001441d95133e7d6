// Checks that dependencies between the packages point one way, and that each declares what it imports.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, relative } from "node:path";
import { filesBelow, workspacePackages } from "./lib/packages.mjs";
import { main, root, StepFailed } from "./lib/shell.mjs";

const FORMATS = ["columnar", "deletion-vectors", "delta-protocol", "expressions", "parquet", "storage", "zorder"];
const MAY_USE = {
  columnar: [],
  "deletion-vectors": [],
  storage: [],
  zorder: [],
  native: [],
  parquet: ["columnar"],
  expressions: ["columnar"],
  "delta-protocol": ["columnar"],
  table: [...FORMATS, "native"],
  sql: [...FORMATS, "native", "table"],
  cli: [...FORMATS, "native", "table", "sql"],
};
const IMPORT = /^(?:import|export)( type)?\s[^;"=]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm;

function* problems({ name, manifest }) {
  const declared = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies };
  const source = join(root, "packages", name, "src");
  if (!(name in MAY_USE)) return yield `${name} has no place among the layers in scripts/check-layers.mjs.`;
  for (const file of filesBelow(source, /\.ts$/)) {
    const at = `packages/${name}/src/${file}`;
    for (const [, typeOnly, fixed, lazy] of readFileSync(join(source, file), "utf8").matchAll(IMPORT)) {
      const specifier = fixed ?? lazy;
      if (specifier.startsWith(".")) {
        const outside = relative(source, join(source, dirname(file), specifier)).startsWith("..");
        if (outside) yield `${at} reaches outside its sources for ${specifier}.`;
        continue;
      }
      const [used] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
      // The addon's kernels are typed by the packages whose work they do.
      if (isBuiltin(specifier) || specifier.startsWith("#") || (name === "native" && typeOnly)) continue;
      if (used.startsWith("@varve/") && !MAY_USE[name].includes(used.slice("@varve/".length))) {
        yield `${at} imports ${used}, which is not below it.`;
      } else if (!(used in declared)) {
        yield `${at} imports ${used}, which its package.json does not declare.`;
      }
    }
  }
}

main(() => {
  const found = workspacePackages().flatMap((entry) => [...problems(entry)]);
  if (found.length > 0) throw new StepFailed(found.join("\n"));
});
