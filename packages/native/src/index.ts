export type { Kernels } from "@varve/base";
export { loadNative, type NativeStatus } from "./load.ts";
