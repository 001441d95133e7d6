import { mkdtempSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openParquet, writeParquet } from "../../src/index.ts";

test("a file that is replaced after it was opened is refused, though kernels could read it by its path", async () => {
  const folder = mkdtempSync(join(tmpdir(), "varve-parquet-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "a.parquet");
  const fileOf = (byte) =>
    writeParquet([{ bytes: new Uint8Array(400_000).fill(byte) }], { compression: "uncompressed" });
  writeFileSync(path, await fileOf(1));
  const decodeCachedChunk = vi.fn(async () => null);
  const file = await openParquet(path, { kernels: { decodeCachedChunk } });
  writeFileSync(path, await fileOf(2));
  utimesSync(path, 1, 1);
  await expect(file.readRowGroup(0)).rejects.toThrow(/has changed since it was opened/);
  expect(decodeCachedChunk).not.toHaveBeenCalled();
});
