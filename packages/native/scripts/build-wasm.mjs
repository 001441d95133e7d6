// Builds the kernels as WebAssembly, into wasm/: as a file, and inside a module of JavaScript.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { TARGET, wasmToolchain } from "./wasm-toolchain.mjs";

const folder = join(import.meta.dirname, "..", "wasm");
const [file, script] = [join(folder, "kernels.wasm"), join(folder, "binary.js")];
const { env, reason } = process.env.VARVE_NATIVE === "0" ? { reason: "VARVE_NATIVE is 0" } : wasmToolchain();

if (env === undefined) {
  const isRequired = process.argv.includes("--required");
  console.error(`${reason}, so the WebAssembly kernels are not built${isRequired ? ", and CI needs them" : ""}.`);
  if (isRequired) process.exit(1);
  // Bundlers need the module all the same, and an old binary may not fit today's requests.
  rmSync(file, { force: true });
  writeFileSync(script, "export const binary = undefined;\n");
} else {
  const args = ["build", "--profile", "wasm", "--locked", "--package", "varve-addon", "--target", TARGET];
  if (spawnSync("cargo", args, { cwd: folder, env, stdio: ["ignore", 2, 2] }).status !== 0) {
    console.error("The WebAssembly kernels did not build; cargo's messages are above.");
    process.exit(1);
  }
  const bytes = readFileSync(join(env.CARGO_TARGET_DIR, TARGET, "wasm", "varve_addon.wasm"));
  if (![file, script].every(existsSync) || !bytes.equals(readFileSync(file))) {
    writeFileSync(script, `export const binary = "${gzipSync(bytes, { level: 9 }).toString("base64")}";\n`);
    writeFileSync(file, bytes);
  }
  console.error("Built kernels.wasm.");
}
