// Builds the release addon and puts it where `loadNative` looks for it.
import { spawnSync } from "node:child_process";
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const packageFolder = fileURLToPath(new URL("..", import.meta.url));

/** Mirrors src/platform.ts, which plain Node cannot import before it is compiled. */
function platformName() {
  const name = `${process.platform}-${process.arch}`;
  if (process.platform === "linux") {
    return `${name}-${process.report.getReport().header.glibcVersionRuntime ? "gnu" : "musl"}`;
  }
  return process.platform === "win32" ? `${name}-msvc` : name;
}

if (spawnSync("cargo", ["--version"], { stdio: "ignore" }).status !== 0) {
  const required = Boolean(process.env.CI);
  console.error(
    `Rust (cargo) was not found, ${required ? "and CI needs the addon" : "so Varve will use its TypeScript path"}.`,
  );
  process.exit(required ? 1 : 0);
}

const build = spawnSync(
  "cargo",
  ["build", "--release", "--locked", "--package", "varve-addon", "--message-format", "json-render-diagnostics"],
  { cwd: packageFolder, stdio: ["ignore", "pipe", "inherit"], encoding: "utf8", maxBuffer: 1 << 28 },
);
if (build.status !== 0) {
  console.error("The addon did not build; cargo's messages are above.");
  process.exit(1);
}

const library = build.stdout
  .split("\n")
  .filter((line) => line.startsWith("{"))
  .map((line) => JSON.parse(line))
  .filter((message) => message.reason === "compiler-artifact" && message.target.name === "varve_addon")
  .flatMap((message) => message.filenames)
  .find((file) => /\.(so|dylib|dll)$/.test(file));

// A running process may have the old file mapped, so it is replaced and never overwritten.
const name = `varve.${platformName()}.node`;
const temporary = join(packageFolder, `.${process.pid}.${name}`);
copyFileSync(library, temporary);
renameSync(temporary, join(packageFolder, name));
console.error(`Built ${name}.`);
