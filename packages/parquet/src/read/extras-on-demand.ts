// The build makes this a copy that stands alone, while `openParquet` uses the original.
export * from "./extras.ts";
