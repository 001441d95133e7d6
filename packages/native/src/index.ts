export type { Kernels } from "@varve/base";
export { kernelsFor, modeOfVariable, type NativeMode } from "./choose.ts";
export { loadNative, type NativeStatus } from "./load.ts";
export { loadWasm, type WasmKernels, type WasmOptions, type WasmStatus, wasmKernels } from "./wasm/kernels.ts";
