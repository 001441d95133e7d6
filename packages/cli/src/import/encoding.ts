import { isAscii, isUtf8 } from "node:buffer";
import { hasCode, VarveError } from "@varve/columnar";
import { inputError } from "./input-error.ts";
import { contentOf, type InputFile, type Pass } from "./input-file.ts";
import type { ImportOptions } from "./options.ts";

type TextOptions = Pick<ImportOptions, "encoding" | "notice">;

const NAME_IT = "Name its encoding, as in --encoding windows-1252, windows-1251, shift_jis or gbk";
const UTF8_SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}/;
/** Western text has its accents among plain letters. Other scripts give runs of high bytes, or unassigned ones. */
const NOT_WESTERN =
  /[\x80-\xff]{4}|(?<![A-Za-z\x80-\xff])[\xa1-\xff]{2,3}(?![A-Za-z\x80-\xff])(?<!\xa0|\xb0.)|[\x81\x8d\x8f\x90\x9d]/;

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The encoding that a byte-order mark states, or UTF-16 where every other byte is zero. */
export function markedEncoding(head: Uint8Array): string | undefined {
  const start = bufferOf(head).toString("hex", 0, 4);
  if (start === "fffe0000" || start === "0000feff") return "utf-32";
  if (start.startsWith("fffe")) return "utf-16le";
  if (start.startsWith("feff")) return "utf-16be";
  if (start.startsWith("efbbbf")) return "utf-8";
  const zeros = [0, 0];
  const length = Math.min(head.length, 512);
  for (let at = 0; at < length; at++) if (head[at] === 0) zeros[at & 1]!++;
  if (Math.max(...zeros) < length / 5 || Math.min(...zeros) > length / 20) return undefined;
  return zeros[1]! > zeros[0]! ? "utf-16le" : "utf-16be";
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch (cause) {
    const message = `The encoding ${encoding} is not supported. Save the file as UTF-8, or give another --encoding.`;
    throw new VarveError("UNSUPPORTED_FEATURE", message, { encoding, cause });
  }
}

export function countOf(text: string, mark = "\n", end: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0 && at < end; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

/** Holds back a last run of high bytes, so that no chunk ends within a UTF-8 character. */
async function* wholeCharacters(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = held.length === 0 ? bufferOf(chunk) : Buffer.concat([held, chunk]);
    let end = bytes.length;
    while (end > 0 && end > bytes.length - 3 && (bytes[end - 1]! & 0xc0) === 0x80) end--;
    if (end > 0 && bytes[end - 1]! >= 0xc0) end--;
    held = bytes.subarray(end);
    if (end > 0) yield bytes.subarray(0, end);
  }
  if (held.length > 0) yield held;
}

/** ASCII settles nothing, so the first other byte decides between UTF-8 and Windows-1252, however late it comes. */
async function* unmarkedText(file: InputFile, pass: Pass, { notice }: TextOptions): AsyncGenerator<string> {
  let seen: "ascii" | "utf-8" | "windows-1252" = "ascii";
  let line = 1;
  for await (const bytes of wholeCharacters(contentOf(file, pass))) {
    let text: string;
    if (isAscii(bytes)) {
      text = bytes.toString("latin1");
    } else if (seen !== "windows-1252" && isUtf8(bytes)) {
      seen = "utf-8";
      text = bytes.toString("utf8");
    } else {
      const raw = bytes.toString("latin1");
      if (seen === "utf-8" || UTF8_SEQUENCE.test(raw) || NOT_WESTERN.test(raw)) {
        const lenient = bytes.toString("utf8");
        const at = line + countOf(lenient, "\n", lenient.search(isUtf8(bytes) ? /[^\0-\x7f]/ : /\ufffd/));
        const reason = `the file is not all UTF-8, and does not read as Windows-1252. ${NAME_IT}.`;
        throw inputError("AMBIGUOUS_INPUT", { file: file.name, line: at }, reason);
      }
      if (seen === "ascii")
        notice(`${file.name} is not UTF-8, and is read as Windows-1252. If it is neither, give --encoding.`);
      seen = "windows-1252";
      // Without `stream`, some versions of Node decode Latin-1 instead, and lose the euro sign.
      text = decoderFor(seen).decode(bytes, { stream: true });
    }
    line += countOf(text);
    yield text;
  }
}

/** The file as text, with no byte-order mark. */
export async function* textOf(
  file: InputFile,
  head: Uint8Array,
  pass: Pass,
  options: TextOptions,
): AsyncGenerator<string> {
  const encoding = markedEncoding(head.subarray(0, 4)) ?? options.encoding ?? markedEncoding(head);
  if (encoding === undefined) return yield* unmarkedText(file, pass, options);
  const decoder = decoderFor(encoding);
  let line = 1;
  try {
    for await (const bytes of contentOf(file, pass)) {
      const text = decoder.decode(bytes, { stream: true });
      line += countOf(text);
      yield text;
    }
    yield decoder.decode();
  } catch (error) {
    if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
    const reason = `some bytes at or after line ${line} are not valid ${encoding}. Mend the file, or give the right --encoding.`;
    throw inputError("CORRUPT_DATA", { file: file.name }, reason);
  }
}
