// Checks that imports point one way, between packages and inside each, and that each package declares what it imports.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import { innerProblems } from "./lib/layers/graph.mjs";
import { MAY_USE } from "./lib/layers/order.mjs";
import { filesBelow, workspacePackages } from "./lib/packages.mjs";
import { main, root, StepFailed } from "./lib/shell.mjs";

const IMPORT = /^(?:import|export)\s(?:[^;"=]*?from )?"([^"]+)"|\bimport\("([^"]+)"\)/gm;
/** Only these folders of `table` may know what a commit is called. */
const NAMES_COMMITS = /^log-access\//;

function* problems({ name, manifest }) {
  const declared = { ...manifest.dependencies, ...manifest.optionalDependencies, ...manifest.peerDependencies };
  const source = join(root, "packages", name, "src");
  if (!(name in MAY_USE)) return yield `${name} has no place in scripts/lib/layers/order.mjs.`;
  const imports = new Map();
  for (const file of filesBelow(source, /\.ts$/)) {
    const at = `packages/${name}/src/${file}`;
    const text = readFileSync(join(source, file), "utf8");
    imports.set(file, []);
    if (name === "table" && !NAMES_COMMITS.test(file) && /\bcommitName\b/.test(text))
      yield `${at} names a commit. Ask the LogSource instead.`;
    for (const [, fixed, lazy] of text.matchAll(IMPORT)) {
      const specifier = fixed ?? lazy;
      if (specifier.startsWith(".")) {
        const target = posix.join(posix.dirname(file), specifier);
        // The build makes this file from the Rust sources.
        if (`${name}/${target}` === "native/../wasm/binary.js") continue;
        if (target.startsWith("..")) yield `${at} reaches outside its sources for ${specifier}.`;
        else imports.get(file).push(target);
        continue;
      }
      const [used] = /^(@[^/]+\/)?[^/]+/.exec(specifier);
      if (isBuiltin(specifier) || specifier.startsWith("#")) continue;
      if (used.startsWith("@varve/") && !MAY_USE[name].includes(used.slice("@varve/".length))) {
        yield `${at} imports ${used}, which is not below it.`;
      } else if (!(used in declared)) {
        yield `${at} imports ${used}, which its package.json does not declare.`;
      }
    }
  }
  yield* innerProblems(name, imports);
}

main(() => {
  const found = workspacePackages().flatMap((entry) => [...problems(entry)]);
  if (found.length > 0) throw new StepFailed(found.join("\n"));
});
