/** `kernels.wasm`, gzipped and in base64, so that any bundler can carry it. Undefined where it could not be built. */
export declare const binary: string | undefined;
