// The root package `varve` holds a copy of every package, so that it installs from a git URL or as one tarball.
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { bundleCommand } from "./bundle-command.mjs";
import { addonFiles, filesBelow, workspacePackages } from "./packages.mjs";
import { inCi, readJson, root, StepFailed } from "./shell.mjs";

const DEPENDENCY_FIELDS = ["dependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta"];

/** A package's `exports` or `imports` target, as the umbrella must spell it. */
function relocate(target, name) {
  if (typeof target === "string")
    return target
      .replace(/^\.\/dist\//, `./dist/${name}/`)
      .replace(/^\.\/wasm\//, "./dist/wasm/")
      .replace(/^@varve\//, "varve/");
  if (target === null) return null;
  const conditions = Object.entries(target).filter(([condition]) => condition !== "@varve/source");
  return Object.fromEntries(conditions.map(([condition, inner]) => [condition, relocate(inner, name)]));
}

/** The fields of the root package.json that follow from the packages' own. */
function derivedFields() {
  const fields = Object.fromEntries(["exports", "imports", ...DEPENDENCY_FIELDS].map((field) => [field, {}]));
  const put = (field, key, value) => {
    if (key in fields[field] && !isDeepStrictEqual(fields[field][key], value)) {
      throw new StepFailed(`Two packages disagree about "${key}" in "${field}". The umbrella can hold only one.`);
    }
    fields[field][key] = value;
  };
  put("exports", ".", relocate(readJson("packages", "table", "package.json").exports["."], "table"));
  for (const { name, manifest } of workspacePackages()) {
    for (const [path, target] of Object.entries(manifest.exports)) {
      if (path !== "./package.json") put("exports", `./${name}${path.slice(1)}`, relocate(target, name));
    }
    for (const [key, target] of Object.entries(manifest.imports ?? {})) put("imports", key, relocate(target, name));
    for (const field of DEPENDENCY_FIELDS) {
      for (const [dependency, value] of Object.entries(manifest[field] ?? {})) {
        if (!dependency.startsWith("@varve/")) put(field, dependency, value);
      }
    }
  }
  put("exports", "./package.json", "./package.json");
  for (const field of DEPENDENCY_FIELDS) {
    fields[field] = Object.fromEntries(Object.entries(fields[field]).sort(([a], [b]) => (a < b ? -1 : 1)));
  }
  return fields;
}

/** Brings the root package.json into line with the packages'. In CI, one that is out of line is a failure. */
export function syncManifest() {
  const manifest = readJson("package.json");
  const stale = Object.entries(derivedFields()).filter(
    ([key, value]) => !isDeepStrictEqual(manifest[key] ?? {}, value),
  );
  if (stale.length === 0) return;
  const names = stale.map(([key]) => key).join(", ");
  if (inCi) throw new StepFailed(`package.json is out of date (${names}). Run "npm run build" and commit the result.`);
  for (const [key, value] of stale) manifest[key] = Object.keys(value).length > 0 ? value : undefined;
  writeFileSync(join(root, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  console.error(`Updated package.json from the packages' own (${names}).`);
}

/** Node spends most of an import on finding files. The other packages stay apart, so that a bundler can drop each file. */
const JOINED = ["delta-protocol", "expressions", "import", "sql", "table"];

/** Replaces a package's modules with one, and one more for each part that loads on demand. */
function joinModules(folder) {
  const { outputFiles } = createRequire(import.meta.url)("esbuild").buildSync({
    absWorkingDir: folder,
    entryPoints: ["index.js"],
    outdir: folder,
    write: false,
    allowOverwrite: true,
    bundle: true,
    splitting: true,
    packages: "external",
    format: "esm",
    platform: "neutral",
    tsconfigRaw: {},
  });
  for (const file of filesBelow(folder, /\.js(\.map)?$/)) rmSync(join(folder, file));
  for (const { path, contents } of outputFiles) writeFileSync(path, contents);
}

/** Copies each `packages/X/dist` to `dist/X`, where `@varve/X` is spelt `varve/X`. */
export function assemble() {
  const dist = join(root, "dist");
  const packages = workspacePackages();
  rmSync(dist, { recursive: true, force: true });
  for (const { name } of packages) cpSync(join(root, "packages", name, "dist"), join(dist, name), { recursive: true });
  const specifier = new RegExp(
    `(["'])@(varve/(?:${packages.map(({ name }) => name).join("|")})(?:/[\\w./-]+)?)\\1`,
    "g",
  );
  for (const file of filesBelow(dist, /\.(js|d\.ts)$/)) {
    writeFileSync(join(dist, file), readFileSync(join(dist, file), "utf8").replace(specifier, "$1$2$1"));
  }
  cpSync(join(root, "packages", "native", "wasm"), join(dist, "wasm"), { recursive: true });
  bundleCommand(root);
  for (const name of JOINED) joinModules(join(dist, name));
  // The loader and the kit look one folder above their own, which here is dist.
  for (const file of addonFiles()) cpSync(join(root, "packages", "native", file), join(dist, file));
  cpSync(join(root, "packages", "kit", "adapters"), join(dist, "adapters"), { recursive: true });
  for (const file of Object.values(readJson("package.json").bin)) chmodSync(join(root, file), 0o755);
}
