export { loadNative, type NativeKernels, type NativeStatus } from "./load.ts";
