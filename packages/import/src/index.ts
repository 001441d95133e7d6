export { decoderFor } from "./encoding.ts";
export { type ImportedRows, importFiles } from "./import-files.ts";
export { type InputFile, openInput } from "./input-file.ts";
export type { DateOrder, DecimalMark, ImportOptions, InputFormat, Spelling } from "./options.ts";
export { openParquetInput } from "./typed-files.ts";
export { LIKELY_NULLS } from "./words.ts";
