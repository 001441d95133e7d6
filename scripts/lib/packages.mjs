import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { readJson, root } from "./shell.mjs";

/** The published packages, each as its folder's name and its package.json. */
export function workspacePackages() {
  return readdirSync(join(root, "packages"))
    .filter((name) => existsSync(join(root, "packages", name, "package.json")))
    .sort()
    .map((name) => ({ name, manifest: readJson("packages", name, "package.json") }));
}

/** The files in a folder and below it, as paths from that folder. */
export function filesBelow(folder, pattern) {
  return readdirSync(folder, { recursive: true }).filter((path) => pattern.test(path));
}

export function addonFiles() {
  return readdirSync(join(root, "packages", "native")).filter((file) => file.endsWith(".node"));
}
