// `#input-readers` outside Node: a page that writes batches never loads the code that reads rows, schema text or Arrow.
export let rowReader: typeof import("./row-reader.ts") | undefined;
export let arrowReader: typeof import("./arrow-reader.ts") | undefined;

export async function loadRowReader(): Promise<void> {
  rowReader ??= await import("./row-reader.ts");
}

export async function loadArrowReader(): Promise<void> {
  arrowReader ??= await import("./arrow-reader.ts");
}
