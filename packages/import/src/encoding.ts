import { isUtf8 } from "node:buffer";
import { hasCode, VarveError } from "@varve/base";
import { inputError } from "./input-error.ts";
import { contentOf, type InputFile, type Pass } from "./input-file.ts";
import type { ImportOptions } from "./options.ts";

const NAME_IT =
  "Name its encoding, as in --encoding windows-1252, windows-1250, shift_jis or utf-16le, or save it as UTF-8.";

/** The encoding that a byte-order mark states. */
function markedEncoding([first, second, third]: Uint8Array): string | undefined {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  return first === 0xef && second === 0xbb && third === 0xbf ? "utf-8" : undefined;
}

/** Decodes text that starts with `head`: as its mark says, else as `--encoding` does, else as UTF-8. */
export function decoderFor(head: Uint8Array, stated: string | undefined, fatal = true): TextDecoder {
  const encoding = markedEncoding(head) ?? stated ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal });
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

/** Turns a file's bytes into text with no byte-order mark, piece by piece. */
export class FileDecoder {
  /** The line that it has come to. */
  line = 1;
  readonly #file: string;
  readonly #decoder: TextDecoder;

  constructor(file: string, decoder: TextDecoder) {
    this.#file = file;
    this.#decoder = decoder;
  }

  /** No bytes mean the end. */
  decode(bytes?: Uint8Array): string {
    const { encoding } = this.#decoder;
    try {
      // Without `stream`, Node 20 decodes Windows-1252 as Latin-1, and loses the euro sign.
      const text = this.#decoder.decode(bytes, { stream: bytes !== undefined });
      // UTF-16 with no mark can be valid UTF-8.
      if (this.line === 1 && /^[^\n]*\0/.test(text))
        this.#refuse(`read as ${encoding}, its first line holds zero bytes.`);
      this.line += countOf(text);
      return text;
    } catch (error) {
      if (!hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) throw error;
      // A piece may start in the middle of a character, but no line does.
      const lines =
        encoding === "utf-8"
          ? Buffer.from(bytes ?? [])
              .toString("latin1")
              .split("\n")
              .slice(1, -1)
          : [];
      const line = this.line + 1 + lines.findIndex((text) => !isUtf8(Buffer.from(text, "latin1")));
      return this.#refuse(
        `some bytes ${line > this.line ? "on" : "at or after"} line ${line} are not valid ${encoding}.`,
      );
    }
  }

  #refuse(problem: string): never {
    throw inputError("CORRUPT_DATA", { file: this.#file }, `${problem} ${NAME_IT}`);
  }
}

export async function* textOf(
  file: InputFile,
  head: Uint8Array,
  pass: Pass,
  { encoding }: Pick<ImportOptions, "encoding">,
): AsyncGenerator<string> {
  const decoder = new FileDecoder(file.name, decoderFor(head, encoding));
  for await (const bytes of contentOf(file, pass)) yield decoder.decode(bytes);
  yield decoder.decode();
}
