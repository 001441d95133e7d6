// `#write-rows` outside Node: a page that writes batches never loads the code that reads rows and schema text.
export let rowReader: typeof import("./row-reader.ts") | undefined;

export async function loadRowReader(): Promise<void> {
  rowReader ??= await import("./row-reader.ts");
}
