import { type Kernels, VarveError } from "@varve/base";
import { loadNative } from "./load.ts";
import { nativeVariable, TURNED_OFF } from "./switch.ts";
import { wasmKernels } from "./wasm/kernels.ts";

export type NativeMode = "auto" | "require" | "wasm" | "off";

/** The mode that a value of VARVE_NATIVE asks for. It refuses one that means nothing. */
export function modeOfVariable(value: string | undefined): "off" | "wasm" | "auto" {
  if (!value || value === "1") return "auto";
  if (value === "0" || value === "wasm") return value === "0" ? "off" : value;
  const message = `VARVE_NATIVE is "${value}". Set it to 0 for TypeScript or to wasm for WebAssembly, or unset it.`;
  throw new VarveError("INVALID_OPTION", message, { option: "VARVE_NATIVE" });
}

/** The kernels that a mode asks for. With none, all the work is TypeScript's. */
export function kernelsFor(mode: NativeMode = "auto"): Partial<Kernels> {
  const unavailable = (what: string, reason: string): VarveError =>
    new VarveError("NATIVE_UNAVAILABLE", `${what} is required, but ${reason}.`, { reason });
  const asked = modeOfVariable(nativeVariable());
  if (mode === "off" || (mode === "auto" && asked === "off")) return {};
  if (mode === "wasm" && asked === "off") throw unavailable("WebAssembly", TURNED_OFF);
  if (mode === "wasm" || (mode === "auto" && asked === "wasm")) return wasmKernels({ required: true });
  const { kernels, reason } = loadNative();
  if (kernels === undefined && mode === "require") throw unavailable("The native addon", reason);
  return kernels ?? wasmKernels();
}
