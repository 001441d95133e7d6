import { loadNative, loadWasm } from "@varve/native";
import { VERSION } from "@varve/table";
import type { Terminal } from "../output/terminal.ts";
import { nativeMode } from "./open.ts";

async function pathInUse(mode: ReturnType<typeof nativeMode>): Promise<string> {
  if (mode === "off") return "TypeScript, since VARVE_NATIVE=0 turns the addon off";
  const { reason } = mode === "wasm" ? { reason: "VARVE_NATIVE=wasm asks for it" } : loadNative();
  if (reason === undefined) return `native, since the addon for ${process.platform}-${process.arch} is installed`;
  const wasm = await loadWasm();
  if (wasm.kernels) return `wasm, since ${reason}`;
  return `${mode === "wasm" ? "none" : "TypeScript"}, since ${reason}, and ${wasm.reason}`;
}

export async function version(terminal: Terminal): Promise<void> {
  return terminal.say(`varve ${VERSION}`, `path: ${await pathInUse(nativeMode(terminal))}`);
}
