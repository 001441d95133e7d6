import { type Kernels, VarveError } from "@varve/base";
import { loadNative } from "./load.ts";
import { isTurnedOff, nativeVariable, TURNED_OFF } from "./switch.ts";
import { wasmKernels } from "./wasm/kernels.ts";

export type NativeMode = "auto" | "require" | "wasm" | "off";

/** The kernels that a mode asks for. With none, all the work is TypeScript's. */
export function kernelsFor(mode: NativeMode = "auto"): Partial<Kernels> {
  const unavailable = (what: string, reason: string): VarveError =>
    new VarveError("NATIVE_UNAVAILABLE", `${what} is required, but ${reason}.`, { reason });
  if (mode === "off" || (mode === "auto" && isTurnedOff())) return {};
  if (mode === "wasm" && isTurnedOff()) throw unavailable("WebAssembly", TURNED_OFF);
  if (mode === "wasm" || (mode === "auto" && nativeVariable() === "wasm")) return wasmKernels({ required: true });
  const { kernels, reason } = loadNative();
  if (kernels === undefined && mode === "require") throw unavailable("The native addon", reason);
  return kernels ?? wasmKernels();
}
