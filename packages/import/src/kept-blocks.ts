// A survey has split each block already, so it also builds the columns, in the types that seem likely so far. Where
// the guess proves right, and there was room to keep the result, the block is not parsed again.
import type { Kernels, ReadColumn, TextBlock, TextColumn, TextRequest } from "@varve/base";

/** How many more bytes all the files of an import may keep. */
export interface Room {
  bytes: number;
}

/** A stretch of a file: text for the splitter, or lines that the kernel has read. */
export type Stretch = Uint8Array | TextBlock;

function sizeOf({ values, spellings, parts = [] }: ReadColumn): number {
  const buffers = [values?.values, values?.offsets, ...Object.values(spellings ?? {})];
  return [...buffers.map((buffer) => buffer?.byteLength ?? 0), ...parts.map(sizeOf)].reduce((sum, size) => sum + size);
}

export class KeptBlocks {
  readonly #readText: Kernels["readText"];
  readonly #room: Room;
  /** By number and length, which together settle what text a block holds. */
  readonly #kept = new Map<string, TextBlock>();
  readonly #guessed = new WeakMap<TextBlock, readonly TextColumn[]>();
  readonly #taskTexts = new WeakMap<TextColumn, string>();
  #guesses: readonly TextColumn[] = [];
  /** All that the survey went through, in turn, unless there was no room for some. */
  #stretches: Stretch[] | undefined = [];

  constructor(readText: Kernels["readText"], room: Room) {
    this.#readText = readText;
    this.#room = room;
  }

  /** As the kernel does. A survey gives `guess`, for the tasks that it expects the reading to have. */
  read(number: number, request: TextRequest, guess?: () => TextColumn[]): Promise<TextBlock | null> {
    const key = `${number} ${request.parts.reduce((sum, part) => sum + part.length, 0)}`;
    if (guess === undefined) return this.#readAgain(key, request);
    if (this.#room.bytes <= 0) return this.#readText(request);
    // The longer a guess has held, the less often it is made anew.
    if ((number & (number - 1)) === 0) this.#guesses = guess();
    return this.#survey(key, request, this.#guesses);
  }

  /** Hears of each stretch that the survey takes. */
  note(stretch: Stretch): void {
    const isText = stretch instanceof Uint8Array;
    if (isText ? stretch.length > this.#room.bytes : !this.#guessed.has(stretch)) this.#stretches = undefined;
    if (isText && this.#stretches) this.#room.bytes -= stretch.length;
    // The buffer that text lies in is filled again.
    this.#stretches?.push(isText ? new Uint8Array(stretch) : stretch);
  }

  /** The whole file with these tasks done, if what is kept gives that. It can be had once. */
  takeAll(tasks: readonly TextColumn[]): Stretch[] | undefined {
    const stretches = this.#stretches?.map((stretch) => {
      if (stretch instanceof Uint8Array) return stretch;
      const columns = this.#known(stretch, tasks);
      return columns.every((column) => column !== undefined) ? { ...stretch, columns } : undefined;
    });
    this.#stretches = undefined;
    if (!stretches?.every((stretch) => stretch !== undefined)) return undefined;
    this.#kept.clear();
    return stretches;
  }

  async #survey(key: string, request: TextRequest, guesses: readonly TextColumn[]): Promise<TextBlock | null> {
    const block = await this.#readText({ ...request, guesses });
    if (block === null) return null;
    this.#kept.set(key, block);
    this.#guessed.set(block, guesses);
    this.#room.bytes -= block.columns.reduce((sum, column) => sum + sizeOf(column), block.lines.byteLength);
    return block;
  }

  async #readAgain(key: string, request: TextRequest): Promise<TextBlock | null> {
    const kept = this.#kept.get(key);
    if (kept === undefined) return this.#readText(request);
    this.#kept.delete(key);
    const known = this.#known(kept, request.columns);
    const columns = request.columns.map(
      (task, at): TextColumn => (known[at] ? { task: "skip", keys: task.keys } : task),
    );
    const block = known.every(Boolean) ? kept : await this.#readText({ ...request, columns });
    return block && { ...block, columns: known.map((column, at) => column ?? block.columns[at]!) };
  }

  /** The result of each task, where the block has it. */
  #known(block: TextBlock, tasks: readonly TextColumn[]): (ReadColumn | undefined)[] {
    const guesses = this.#guessed.get(block)!;
    return tasks.map((task, at) => {
      if (task.task === "skip") return {};
      const { values, spellings, parts } = block.columns[at] ?? {};
      if (values && this.#textOf(guesses[at]!) === this.#textOf(task)) return { values, ...(parts && { parts }) };
      return spellings?.numbers.length === block.lines.length ? { spellings } : undefined;
    });
  }

  #textOf(task: TextColumn): string {
    if (!this.#taskTexts.has(task)) this.#taskTexts.set(task, JSON.stringify(task));
    return this.#taskTexts.get(task)!;
  }
}
