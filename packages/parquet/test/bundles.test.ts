import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { sizesOf } from "./bundle-sizes.ts";

const root = join(import.meta.dirname, "..");

/** From the build, since that is what makes each part that loads on demand stand alone. */
function bundle(contents, options) {
  const stdin = { contents, resolveDir: join(root, "dist") };
  return build({ stdin, bundle: true, minify: true, tsconfigRaw: {}, logLevel: "silent", ...options });
}

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "varve-parquet-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const browserSizes = (names) => sizesOf(`export ${names} from "./dist/index.js";`, root);

test("a page loads at most 25 KB before it reads, and 28 KB before it writes", async () => {
  expect((await browserSizes("{ readParquet }")).first).toBeLessThanOrEqual(25);
  expect((await browserSizes("{ writeParquet }")).first).toBeLessThanOrEqual(28);
});

test("the README's bundle sizes are right to within 1 KB", async () => {
  const section = /^## In a browser.*?^## /ms.exec(readFileSync(join(root, "README.md"), "utf8"))[0];
  const stated = Array.from(section.matchAll(/\| ([\d.]+) +\|/g), ([, size]) => Number(size));
  const [reader, writer, opener, whole] = await Promise.all(
    ["{ readParquet }", "{ writeParquet }", "{ openParquet }", "*"].map(browserSizes),
  );
  const parts = ["row-reader.js", "arrow-reader.js", "extras-on-demand.js", "zstd/decompressor.js", "gzip.js"];
  const measured = [reader.first, writer.first, opener.first, whole.first, ...parts.map(whole.later)];
  expect(stated).toEqual(
    measured.map((size, at) => (Math.abs(size - stated[at]) <= 1 ? stated[at] : Math.round(size))),
  );
});

test("a browser's bundle takes rows at the call, and knows errors and numbers, across the parts that it loads", async () => {
  const outdir = scratchFolder();
  const program = `
    import { JsonNumber, VarveError } from "@varve/columnar";
    import { readParquet, writeParquet } from "./index.js";
    const rows = [{ id: 1n, price: new JsonNumber("1.50"), any: { a: [1] } }, { id: 2n, price: null, any: "b" }];
    const schema = "id long, price decimal(5,2), any variant";
    const columns = [{ column: "id", encoding: "DELTA_BINARY_PACKED", bloomFilter: true }];
    const writing = writeParquet(rows, { schema, columns, compression: "lz4_raw" });
    rows[0].any.a.push(2);
    rows.pop();
    const read = await readParquet(await writing, { convert: "json" });
    const refusal = await writeParquet([{ id: "x" }], { schema }).catch((error) => error);
    console.log(JSON.stringify([read, refusal instanceof VarveError, refusal.code]));`;
  await bundle(program, { format: "esm", splitting: true, outdir, outExtension: { ".js": ".mjs" } });
  expect(JSON.parse(execFileSync(process.execPath, [join(outdir, "stdin.mjs")], { encoding: "utf8" }))).toEqual([
    [
      { id: "1", price: "1.50", any: { a: [1] } },
      { id: "2", price: null, any: "b" },
    ],
    true,
    "INVALID_VALUE",
  ]);
});

test.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("K6: a Node bundle in %s writes zstd with zstd-codec beside it, and says so without", async (format, ending) => {
  const folder = scratchFolder();
  const outfile = join(folder, `main.${ending}`);
  const program = `
    import { readParquet, writeParquet } from "./index.js";
    // As before Node 22.15.
    delete process.getBuiltinModule("node:zlib").zstdCompressSync;
    writeParquet([{ a: "round trip" }], { compression: "zstd" })
      .then(readParquet)
      .then(([row]) => console.log(row.a), (error) => console.log(error.code, error.message));`;
  await bundle(program, { platform: "node", format, outfile });
  const run = () => execFileSync(process.execPath, [outfile], { encoding: "utf8", env: {} }).trim();
  expect(run()).toMatch(/^UNSUPPORTED_FEATURE .*zstd-codec/);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(realpathSync(join(root, "node_modules/zstd-codec")), join(folder, "node_modules/zstd-codec"), "junction");
  expect(run()).toBe("round trip");
});

test.each(["browser", "node"])("on %s, an Arrow table is taken as it is at the call", async (platform) => {
  const outdir = scratchFolder();
  const arrow = createRequire(join(root, "../columnar/")).resolve("@uwdata/flechette");
  const program = `
    import { int32, tableFromArrays } from ${JSON.stringify(arrow)};
    import { parseSchema } from "@varve/columnar";
    import { ParquetWriter, readParquet, writeParquet } from "./index.js";
    const a = Int32Array.of(1, 2);
    const table = () => tableFromArrays({ a }, { types: { a: int32() } });
    function* refilled() {
      for (const value of [5, 6]) yield (a.fill(value), table());
    }
    const parts = [];
    const writer = new ParquetWriter({ write: (bytes) => void parts.push(bytes) }, parseSchema("a int"));
    const [whole, written] = [writeParquet(table()), writer.write(table())];
    a.fill(9);
    await written.then(() => writer.close());
    const files = [await whole, new Blob(parts), await writeParquet(refilled())];
    for (const file of files) console.log((await readParquet(file)).map((row) => row.a).join());`;
  await bundle(program, { platform, format: "esm", splitting: true, outdir, outExtension: { ".js": ".mjs" } });
  expect(execFileSync(process.execPath, [join(outdir, "stdin.mjs")], { encoding: "utf8" })).toBe("1,2\n1,2\n5,5,6,6\n");
});
