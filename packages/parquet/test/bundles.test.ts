import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";

const root = join(import.meta.dirname, "..");

function bundle(contents, options) {
  const stdin = { contents, resolveDir: join(root, "src") };
  return build({ stdin, bundle: true, minify: true, tsconfigRaw: {}, logLevel: "silent", ...options });
}

/** The gzipped kilobytes that a page loads at first, and those of each library that it loads later. */
async function browserSizes(names) {
  const options = { format: "esm", splitting: true, outdir: "out", absWorkingDir: root, write: false, metafile: true };
  const { outputFiles, metafile } = await bundle(`export ${names} from "./index.ts";`, options);
  const outputs = Object.entries(metafile.outputs);
  const sizeOf = (path) => gzipSync(outputFiles.find((file) => file.path === join(root, path)).contents).length / 1000;
  const holding = (name) =>
    outputs.flatMap(([path, { inputs }]) => (Object.keys(inputs).some((at) => at.includes(name)) ? path : []));
  const total = (paths) => paths.reduce((sum, path) => sum + sizeOf(path), 0);
  const eager = new Set([outputs.find(([, { entryPoint }]) => entryPoint === "<stdin>")[0]]);
  for (const path of eager) {
    for (const { kind, path: next } of metafile.outputs[path].imports) if (kind === "import-statement") eager.add(next);
  }
  const [zstd, gzip] = [holding("/zstd/"), holding("/fflate/")];
  expect([...zstd, ...gzip].filter((path) => eager.has(path))).toEqual([]);
  return { first: total([...eager]), zstd: total(zstd), gzip: total(gzip) };
}

test("the README's bundle sizes are right to within 2 KB, and codecs load on first use", async () => {
  const paragraph = /^Bundled for a browser.*?\n\n/ms.exec(readFileSync(join(root, "README.md"), "utf8"))[0];
  const stated = Array.from(paragraph.matchAll(/(\d+) KB/g), ([, size]) => Number(size));
  const [reader, whole] = [await browserSizes("{ openParquet, readParquet }"), await browserSizes("*")];
  const measured = [reader.first, whole.first, whole.zstd, whole.gzip];
  expect(stated).toEqual(
    measured.map((size, at) => (Math.abs(size - stated[at]) <= 2 ? stated[at] : Math.round(size))),
  );
});

test.each([
  ["esm", "mjs"],
  ["cjs", "cjs"],
])("K6: a Node bundle in %s writes zstd with zstd-codec beside it, and says so without", async (format, ending) => {
  const folder = mkdtempSync(join(tmpdir(), "varve-parquet-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, `main.${ending}`);
  const program = `
    import { readParquet, writeParquet } from "./index.ts";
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
