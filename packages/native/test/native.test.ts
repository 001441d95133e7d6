import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { parseSchema } from "@varve/columnar";
import { openParquet, readParquet, writeParquet } from "@varve/parquet";
import { buildSync } from "esbuild";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { kernelsFor, loadNative } from "../src/index.ts";
import { platformName } from "../src/platform.ts";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const addonName = `varve.${platformName(process)}.node`;
const scratch = mkdtempSync(join(tmpdir(), "varve-native-"));
afterAll(() => rmSync(scratch, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

/** Bundles the loader as CommonJS in a package folder of its own, and runs `source` beside it. */
function runBundled(source, prepare = (_folder) => {}) {
  const folder = mkdtempSync(join(scratch, "package-"));
  const outfile = join(folder, "dist/index.cjs");
  buildSync({ entryPoints: [pathOf("../src/index.ts")], outfile, bundle: true, platform: "node", logLevel: "error" });
  writeFileSync(join(folder, "main.cjs"), `const native = require("./dist/index.cjs").loadNative();\n${source}`);
  prepare(folder);
  const env = { ...process.env, VARVE_NATIVE: "", NODE_PATH: "" };
  return execFileSync(process.execPath, [join(folder, "main.cjs")], { encoding: "utf8", env }).trim();
}

describe("loadNative", () => {
  test("obeys VARVE_NATIVE=0", () => {
    vi.stubEnv("VARVE_NATIVE", "0");
    expect(loadNative()).toEqual({ reason: "VARVE_NATIVE=0 turns the addon off" });
  });

  test("a value of VARVE_NATIVE that means nothing is refused", () => {
    vi.stubEnv("VARVE_NATIVE", "off");
    expect(() => kernelsFor()).toThrow(/VARVE_NATIVE is "off". Set it to 0/);
  });

  test("says why an addon is missing, broken or of another version", () => {
    const reason = (prepare) => runBundled("console.log(native.reason)", prepare);
    expect(reason()).toContain(`no addon is installed for ${platformName(process)}`);
    expect(reason((folder) => writeFileSync(join(folder, addonName), "text"))).toContain("could not be loaded");
    const installStale = (folder) => {
      const installed = join(folder, `node_modules/@varve/native-${platformName(process)}`);
      mkdirSync(installed, { recursive: true });
      writeFileSync(join(installed, "index.js"), "exports.contractVersion = () => 0;");
    };
    expect(reason(installStale)).toContain("has contract version 0");
  });

  test("bundles for a browser, and gives a reason there", () => {
    const options = { bundle: true, write: false, globalName: "native", logLevel: "error" } as const;
    const [bundle] = buildSync({ entryPoints: [pathOf("../src/index.ts")], ...options }).outputFiles;
    expect(runInNewContext(`${bundle.text};native.loadNative().reason`)).toContain("cannot load Node-API addons");
  });
});

const { kernels } = loadNative();

/** Self-contained, as its source also runs in other processes. */
async function roundTrip(kernels, rows, codec) {
  const values = new Uint8Array(Float64Array.from({ length: rows }, (_, row) => row / 3).buffer);
  const leaf = {
    physicalType: "DOUBLE",
    typeLength: 0,
    conversion: "none",
    unsigned: false,
    nullable: false,
    ancestors: [],
  };
  const buffers = { length: rows, nullCount: 0, validity: null, offsets: null, values, dictionary: null };
  const { bytes } = await kernels.encodeChunk({
    leaf,
    pieces: [{ ancestors: [], leaf: buffers }],
    codec,
    compressionLevel: null,
    dictionaryBytes: 1 << 20,
    encoding: "PLAIN",
    pageVersion: 1,
    pageBytes: 1 << 20,
    pageRows: 20_000,
    checksums: true,
    bloomFilterRate: null,
  });
  const limits = { maxPageBytes: 1 << 30, maxDecodedBytes: Number.POSITIVE_INFINITY, verifyChecksums: true };
  const request = { leaf, codec, pages: bytes, rowCount: rows, selection: null, skipAncestors: 0, ...limits };
  return { values, request, decoded: (await kernels.decodeChunk(request)).leaf.values };
}

// CI must have the addon, so there its absence fails these tests.
describe.runIf(kernels !== undefined || process.env.CI === "true")("the addon", () => {
  const withAddon = (folder) => symlinkSync(pathOf(`../${addonName}`), join(folder, addonName));

  test.each(["uncompressed", "snappy", "gzip", "zstd", "lz4_raw"])("round-trips with %s", async (codec) => {
    const { values, decoded } = await roundTrip(kernels, 30_000, codec);
    expect(Buffer.compare(decoded, values)).toBe(0);
  });

  test("K3: long chunks keep, outgrow or forgo a dictionary, and TypeScript reads them back", async () => {
    const schema = parseSchema("unique string, cycle string, growing array<string>, number int");
    const rows = Array.from({ length: 12_000 }, (_, row) => ({
      unique: row % 3 === 0 ? null : `u${row}`,
      cycle: `a long name ${row % 50}`,
      growing: row % 11 === 0 ? null : Array.from({ length: row % 4 }, (_, at) => (at === 1 ? null : `g${row >> 3}`)),
      number: row >> 2,
    }));
    const bytes = await writeParquet(rows, { schema, kernels, dictionaryBytes: 4000, pageRows: 1000 });
    expect(await readParquet(bytes)).toEqual(rows);

    const usage = [];
    const encodeChunk = async (request) => {
      const chunk = await kernels.encodeChunk(request);
      usage.push([...new Set(chunk.pages.map((page) => page.usesDictionary))].join());
      return chunk;
    };
    const batches = await (await openParquet(bytes, { kernels })).readRowGroup(0);
    const again = await writeParquet(batches, { kernels: { ...kernels, encodeChunk }, dictionaryBytes: 4000 });
    expect(await readParquet(again)).toEqual(rows);
    expect(usage.sort()).toEqual(["false", "true", "true,false", "true,false"]);
  });

  test.each([1, 2])("zstd's one match a value is read without the addon, in V%i pages", async (pageVersion) => {
    const schema = parseSchema("id long, name string");
    const rows = Array.from({ length: 200_000 }, (_, row) =>
      row >= 40_000 && row < 60_000 ? { id: null, name: null } : { id: BigInt(row * 3), name: `user_${row}` },
    );
    const options = { schema, kernels, compression: "zstd", pageVersion, pageRows: 20_000 };
    const bytes = await writeParquet(rows, options);
    // A given level leaves every page to the library, so equal files would mean that no page took this path.
    expect(Buffer.compare(bytes, await writeParquet(rows, { ...options, compressionLevel: 3 }))).not.toBe(0);
    const read = await readParquet(bytes);
    expect(read).toHaveLength(rows.length);
    expect(rows.findIndex(({ id, name }, row) => read[row].id !== id || read[row].name !== name)).toBe(-1);
  });

  test("rejects with a code", async () => {
    const { request } = await roundTrip(kernels, 1000, "snappy");
    const codeOf = (change) => kernels.decodeChunk({ ...request, ...change }).catch((error) => error.code);
    expect(await codeOf({ pages: request.pages.subarray(0, -1) })).toBe("CORRUPT_DATA");
    expect(await codeOf({ maxDecodedBytes: 7999 })).toBe("LIMIT_EXCEEDED");
    expect(await codeOf({ maxPageBytes: 7999 })).toBe("LIMIT_EXCEEDED");
    expect(await codeOf({ codec: "lzo" })).toBe("UNSUPPORTED_FEATURE");
    expect(await codeOf({ selection: new Uint8Array(1) })).toBe("INVALID_VALUE");
  });

  test("allocates buffers that do not overlap", () => {
    const buffers = [0, 7, 40_000, 40_000, 3 << 20].map((size, index) => kernels.allocate(size).fill(index));
    expect(buffers.map((buffer) => buffer.length)).toEqual([0, 7, 40_000, 40_000, 3 << 20]);
    expect(buffers.every((buffer, index) => buffer.every((byte) => byte === index))).toBe(true);
    expect(() => kernels.allocate(-1)).toThrow("-1 is not a size");
  });

  test("refuses to gather from buffers that disagree", async () => {
    const part = { length: 2, validity: null, offsets: null, values: new Uint8Array(8), dictionary: null };
    const codeOf = (change, own) =>
      kernels
        .gather({ layout: "fixed", width: 4, rows: null, parts: [{ ...part, ...own }], ...change })
        .catch((error) => error.code);
    expect(await codeOf({})).toMatchObject({ length: 2, nullCount: 0 });
    for (const wrong of [
      [{ rows: Int32Array.of(-1) }],
      [{ width: 8 }],
      [{ width: 0 }],
      [{}, { validity: new Uint8Array(0) }],
      [{ layout: "bytes" }, { offsets: Int32Array.of(0, 5, 4) }],
      [{ layout: "bytes" }, { offsets: Int32Array.of(0, 5, 9) }],
    ])
      expect(await codeOf(...wrong)).toBe("INVALID_VALUE");
  });

  test("buffers that nothing holds are collected, though they are announced in advance", () => {
    const source = `(async () => {
      for (let turn = 0; turn < 500; turn++) {
        native.kernels.allocate(4 << 20).fill(1);
        await new Promise((resolve) => setTimeout(resolve, 1));
      }
      console.log(process.resourceUsage().maxRSS >> 10);
    })();`;
    expect(Number(runBundled(source, withAddon))).toBeLessThan(1000);
  });

  test("works in workers, survives their termination in mid-job, and lets the process exit", () => {
    const source = `
      const { Worker, isMainThread, parentPort } = require("node:worker_threads");
      const roundTrip = ${roundTrip};
      (async () => {
        if (!isMainThread) {
          const { request } = await roundTrip(native.kernels, 200000, "gzip");
          for (let job = 0; job < 500; job++) native.kernels.decodeChunk(request);
          return parentPort.postMessage("busy");
        }
        for (let round = 0; round < 3; round++) {
          const worker = new Worker(__filename);
          await new Promise((resolve) => worker.once("message", resolve));
          await worker.terminate();
        }
        console.log((await roundTrip(native.kernels, 10, "snappy")).decoded.length);
      })();`;
    expect(runBundled(source, withAddon)).toBe("80");
  });
});
