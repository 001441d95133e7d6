import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** The gzipped kilobytes that a page loads at first, and a way to ask for those of a part that it loads later. */
export async function sizesOf(contents, root) {
  const options = { format: "esm", splitting: true, outdir: "out", absWorkingDir: root, write: false, metafile: true };
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    minify: true,
    tsconfigRaw: {},
    logLevel: "silent",
    ...options,
  });
  const sizeOf = (path) => gzipSync(outputFiles.find((file) => file.path === join(root, path)).contents).length / 1000;
  const needs = (entry) => {
    const paths = new Set([
      Object.keys(metafile.outputs).find((at) => metafile.outputs[at].entryPoint?.endsWith(entry)),
    ]);
    for (const path of paths) {
      for (const { kind, path: next } of metafile.outputs[path].imports)
        if (kind === "import-statement") paths.add(next);
    }
    return [...paths];
  };
  const total = (paths) => paths.reduce((sum, path) => sum + sizeOf(path), 0);
  const eager = needs("<stdin>");
  return { first: total(eager), later: (entry) => total(needs(entry).filter((path) => !eager.includes(path))) };
}
