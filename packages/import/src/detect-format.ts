import { concatBytes } from "@varve/columnar";
import { decoderFor } from "./encoding.ts";
import { inputError } from "./input-error.ts";
import { contentOf, type InputFile } from "./input-file.ts";
import type { InputFormat } from "./options.ts";

const HEAD_BYTES = 4096;

const EXTENSIONS: Readonly<Record<string, InputFormat>> = {
  csv: "csv",
  tsv: "tsv",
  tab: "tsv",
  json: "json",
  jsonl: "ndjson",
  ndjson: "ndjson",
  parquet: "parquet",
  arrow: "arrow",
  arrows: "arrow",
  feather: "arrow",
};

/** Files that people mistake for an input, by their first bytes in hex. */
const FOREIGN: readonly (readonly [magic: RegExp, reason: string])[] = [
  [/^504b0304/, "this is a ZIP archive or an Excel workbook. Unpack it, or save the sheet as CSV."],
  [/^d0cf11e0/, "this is an Excel workbook. Save the sheet as CSV."],
  [
    /^(425a683.314159|fd377a58)/,
    "only gzip and zstd are unpacked. Pipe the file through its decompressor, and name - as the file.",
  ],
  [/^255044462d/, "this is a PDF document, not data."],
  [/^(efbbbf)?3c(21444f43|21646f63|68746d6c|3f786d6c)/, "this is HTML or XML, perhaps from a failed download."],
];

export async function headOf(file: InputFile): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of contentOf(file, {})) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= HEAD_BYTES) break;
  }
  return concatBytes(chunks).slice(0, HEAD_BYTES);
}

/** The content decides where it can, since names are often wrong and standard input has none. */
export function detectFormat(name: string, head: Uint8Array, encoding: string | undefined): InputFormat {
  const hex = Buffer.from(head.subarray(0, 16)).toString("hex");
  if (hex.startsWith("5041523115")) return "parquet";
  if (hex.startsWith("4152524f573100") || hex.startsWith("ffffffff")) return "arrow";
  const foreign = FOREIGN.find(([magic]) => magic.test(hex));
  if (foreign) throw inputError("UNSUPPORTED_FEATURE", { file: name }, foreign[1]);
  const text = decoderFor(head, encoding, false).decode(head);
  if (/^\s*(\{\s*["}]|\[\s*([{[\]"]|-?[\d.]+\s*,))/.test(text)) return "json";
  const extension = /\.(\w+)(\.gz|\.zstd?)?$/.exec(name.toLowerCase())?.[1] ?? "";
  return Object.hasOwn(EXTENSIONS, extension) ? EXTENSIONS[extension]! : "csv";
}
