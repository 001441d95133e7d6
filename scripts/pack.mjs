// Packs a built checkout into a folder: each package, one package for each platform's addon, and the umbrella.
// Names after the folder, such as `parquet` or `varve`, choose those and what they need.
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { addonFiles, workspacePackages } from "./lib/packages.mjs";
import { main, readJson, root, run, StepFailed } from "./lib/shell.mjs";

const EXTRAS = { kit: ["adapters"], native: ["wasm"] };

function withoutSourceCondition(target) {
  if (typeof target !== "object" || target === null) return target;
  const conditions = Object.entries(target).filter(([condition]) => condition !== "@varve/source");
  return Object.fromEntries(conditions.map(([condition, inner]) => [condition, withoutSourceCondition(inner)]));
}

/** A manifest as users get it: nothing of the workspace, and no script to run at install. */
function published({ scripts, devDependencies, files, packageManager, ...manifest }) {
  const pinned = Object.entries(manifest.dependencies ?? {}).map(([name, range]) => [
    name,
    range === "workspace:*" ? manifest.version : range,
  ]);
  const dependencies = pinned.length > 0 ? Object.fromEntries(pinned) : undefined;
  return { ...manifest, dependencies, exports: withoutSourceCondition(manifest.exports) };
}

function stage(parent, manifest, folder, contents) {
  const staged = join(parent, manifest.name.replace("/", "-"));
  for (const name of contents) cpSync(join(root, folder, name), join(staged, name), { recursive: true });
  cpSync(join(root, "LICENSE"), join(staged, "LICENSE"));
  writeFileSync(join(staged, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return staged;
}

function platformManifests({ version, license }) {
  return readJson("packages", "native", "platforms.json")
    .map(({ name, os, cpu, libc }) => ({
      name: `@varve/native-${name}`,
      version,
      description: `Varve's Rust kernels for ${name}`,
      license,
      main: `varve.${name}.node`,
      os: [os],
      cpu: [cpu],
      libc: libc && [libc],
    }))
    .filter((manifest) => addonFiles().includes(manifest.main));
}

/** Some packages' names, with those of all that they need. */
function withNeeds(names, manifests) {
  const found = new Set(names.map((name) => (/^(@|varve$)/.test(name) ? name : `@varve/${name}`)));
  for (const name of found) {
    const manifest = manifests.find((candidate) => candidate.name === name);
    if (manifest === undefined) throw new StepFailed(`There is no package ${name}.`);
    for (const need of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }))
      if (need.startsWith("@varve/")) found.add(need);
  }
  return found;
}

main(([destination, ...names]) => {
  if (destination === undefined)
    throw new StepFailed("Name a folder for the tarballs: node scripts/pack.mjs FOLDER [PACKAGE...]");
  const parent = mkdtempSync(join(tmpdir(), "varve-pack-"));
  try {
    const umbrella = readJson("package.json");
    const platforms = platformManifests(umbrella);
    const optionalDependencies = Object.fromEntries(platforms.map(({ name, version }) => [name, version]));
    const all = [
      [published(umbrella), ".", ["dist", "README.md"]],
      ...platforms.map((manifest) => [manifest, "packages/native", [manifest.main]]),
      ...workspacePackages().map(({ name, manifest }) => {
        const whole = name === "native" ? { ...manifest, optionalDependencies } : manifest;
        return [published(whole), `packages/${name}`, ["dist", "README.md", ...(EXTRAS[name] ?? [])]];
      }),
    ];
    const chosen = withNeeds(
      names,
      all.map(([manifest]) => manifest),
    );
    const folders = all
      .filter(([{ name }]) => names.length === 0 || chosen.has(name))
      .map((parts) => stage(parent, ...parts));
    mkdirSync(destination, { recursive: true });
    run("npm", ["pack", "--silent", "--pack-destination", resolve(destination), ...folders]);
  } finally {
    rmSync(parent, { recursive: true, force: true });
  }
});
