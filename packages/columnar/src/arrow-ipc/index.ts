export type { ArrowCodecs } from "./body.ts";
export { batchesOfArrow, toBatch, toColumn } from "./libraries.ts";
export { fromArrow, type ReadArrowOptions, readArrow } from "./read.ts";
export { type ArrowSource, toArrow, toArrowBytes } from "./write.ts";
