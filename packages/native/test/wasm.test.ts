import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { batchFromRows, parseSchema } from "@varve/columnar";
import { readParquet, writeParquet } from "@varve/parquet";
import { buildSync } from "esbuild";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { kernelsFor, loadWasm, wasmKernels } from "../src/index.ts";

const root = join(import.meta.dirname, "..");
const { kernels } = await loadWasm();
afterEach(() => vi.unstubAllEnvs());

/** Bundles a program with the loader, and gives what it prints. It must end by itself. */
function runBundled(source) {
  const folder = mkdtempSync(join(tmpdir(), "varve-wasm-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [outfile, contents] = [join(folder, "main.mjs"), `import * as native from "./src/index.ts";\n${source}`];
  buildSync({ stdin: { contents, resolveDir: root }, outfile, bundle: true, format: "esm", platform: "node" });
  return execFileSync(process.execPath, [outfile], { encoding: "utf8", env: {}, timeout: 60_000 }).trim();
}

const descending = (length) => [Uint32Array.from({ length }, (_, at) => length - at)];
const SORT = `const sort = async (kernels, length) => (await kernels.sortKeys((${descending})(length)))?.[0];`;

/** A module whose `run` tells of a panic and traps, unless its memory has been used before, when it gives no answer. */
function panicking() {
  const name = (text) => [text.length, ...Buffer.from(text)];
  const section = (id, ...bytes) => [id, bytes.length, ...bytes];
  // if (memory[9]) return; memory[9] = 1; panicked(0, 4); trap
  const body = [0, 65, 9, 45, 0, 0, 13, 0, 65, 9, 65, 1, 58, 0, 0, 65, 0, 65, 4, 16, 0, 0, 11];
  return new WebAssembly.Module(
    Uint8Array.of(
      ...[0, 97, 115, 109, 1, 0, 0, 0],
      ...section(1, 2, 96, 2, 127, 127, 0, 96, 1, 127, 0),
      ...section(2, 1, ...name("host"), ...name("panicked"), 0, 0),
      ...section(3, 1, 1),
      ...section(5, 1, 0, 1),
      ...section(7, 2, ...name("run"), 0, 1, ...name("memory"), 2, 0),
      ...section(10, 1, body.length, ...body),
      ...section(11, 1, 0, 65, 0, 11, ...name("lost")),
    ),
  );
}

test.each([10, 100_000])("a trap is a coded error, and the next call has a fresh memory (%i keys)", async (length) => {
  const own = wasmKernels({ module: panicking() });
  const failure = { code: "INTERNAL_ERROR", message: expect.stringContaining("failed: lost.") };
  await Promise.all([1, 2, 3, 4, 5].map(() => expect(own.sortKeys(descending(length))).rejects.toMatchObject(failure)));
});

test("where WebAssembly cannot load, the work is left to TypeScript, unless it is required", () => {
  const source = `${SORT}
    delete globalThis.WebAssembly.compile;
    const failed = await sort(native.kernelsFor("wasm"), 3).catch(({ code }) => code);
    console.log(await sort(native.kernelsFor("auto"), 3), failed, typeof (await native.loadWasm()).reason);`;
  expect(runBundled(source)).toBe("undefined NATIVE_UNAVAILABLE string");
});

test("VARVE_NATIVE chooses for the mode auto", () => {
  vi.stubEnv("VARVE_NATIVE", "wasm");
  expect(Object.keys(kernelsFor())).toEqual(Object.keys(wasmKernels()));
  vi.stubEnv("VARVE_NATIVE", "0");
  expect(kernelsFor()).toEqual({});
  expect(() => kernelsFor("wasm")).toThrow(/VARVE_NATIVE=0/);
});

test("a page that splits its bundle loads the module only on first use", () => {
  const options = { bundle: true, splitting: true, format: "esm", outdir: "out", write: false, minify: true };
  const { outputFiles } = buildSync({ entryPoints: [join(root, "src", "index.ts")], ...options });
  const later = outputFiles.filter(({ path }) => /binary|runner/.test(path));
  expect(later).toHaveLength(2);
  for (const file of outputFiles) if (!later.includes(file)) expect(file.text.length).toBeLessThan(15_000);
  expect(later.reduce((sum, { contents }) => sum + gzipSync(contents).length, 0)).toBeLessThan(400_000);
});

describe.runIf(kernels || process.env.CI === "true")("the module", () => {
  test("values that agree in their low 32 bits stay apart", async () => {
    const rows = Array.from({ length: 300 }, (_, at) => ({ n: BigInt(at % 3) << 32n, x: [1, Number.NaN, -2][at % 3] }));
    expect(await readParquet(await writeParquet(rows, { kernels }))).toEqual(rows);
  });

  test("writes zstd at every level, with a large page and a reused compressor", async () => {
    const rows = Array.from({ length: 9000 }, (_, at) => ({ s: `${"abc".repeat(at % 90)}${(at * 7919) ** 2}` }));
    const batch = batchFromRows(rows, parseSchema("s string"));
    for (const compressionLevel of [1, 3, 5, 6, 8, 13, 16, 18, 22]) {
      const answers = [];
      const encodeChunk = async (request) => answers[answers.push(await kernels.encodeChunk(request)) - 1];
      const options = { compression: "zstd", compressionLevel, pageBytes: 1 << 20, dictionary: false };
      const bytes = await writeParquet(batch, { ...options, kernels: { encodeChunk } });
      expect(answers).toEqual([expect.anything()]);
      expect(await readParquet(bytes)).toEqual(rows);
    }
  });

  test("a result that its memory cannot hold is left to TypeScript, and spoils no later call", async () => {
    const part = {
      length: 1,
      nullCount: 0,
      validity: null,
      offsets: Int32Array.of(0, 1 << 20),
      values: new Uint8Array(1 << 20),
      dictionary: null,
    };
    const repeated = (count) =>
      kernels.gather({ layout: "bytes", width: 0, parts: [part], rows: new Int32Array(count) });
    expect(await repeated(600)).toBeNull();
    // These bytes add up to 1 MiB in 32 bits.
    await expect(repeated(4097)).rejects.toMatchObject({ code: "COLUMN_TOO_LARGE" });
    expect((await repeated(2)).values).toHaveLength(2 << 20);
  });

  test("only a large call starts a thread, which keeps no process alive and gives its memory back", () => {
    const source = `${SORT}
      let [started, ended] = [0, 0];
      process.on("worker", (worker) => worker.on("exit", () => ended++) && started++);
      const kernels = native.kernelsFor();
      console.log(await sort(kernels, 100), started);
      console.log(await sort(kernels, 1_000_000), started);
      while (ended === 0) await new Promise((resolve) => setTimeout(resolve, 200));
      console.log(await sort(kernels, 1_000_000), started, process.getActiveResourcesInfo().includes("MessagePort"));`;
    expect(runBundled(source).split("\n")).toEqual(["99 0", "999999 1", "999999 2 false"]);
  });

  test("large calls run on the calling thread where threads are forbidden", () => {
    const source = `${SORT}
      process.getBuiltinModule("node:worker_threads").Worker = undefined;
      console.log(await sort(native.kernelsFor(), 1_000_000));`;
    expect(runBundled(source)).toBe("999999");
  });

  test("takes a module that was compiled elsewhere, and nothing else", async () => {
    const bytes = readFileSync(join(root, "wasm", "kernels.wasm"));
    expect(await wasmKernels({ module: new WebAssembly.Module(bytes) }).sortKeys(descending(3))).toEqual(
      Int32Array.of(2, 1, 0),
    );
    expect(() => wasmKernels({ module: bytes })).toThrow(/must be a WebAssembly.Module/);
  });
});
