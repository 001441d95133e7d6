// Parquet in Chromium, on one thread. Each side does its work once before the clock runs, so that its code is compiled.
import { copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromArrow, toArrowBytes } from "@varve/columnar";
import { serveFolder } from "@varve/conformance/servers/static-server";
import { loadRows, saveRows } from "../arrow-files.ts";
import type { Case, Cases, Side } from "../case.ts";
import { rows, scaled } from "../datasets.ts";

type Work = "decode" | "encode";

function inBrowser(library: "varve" | "parquetWasm", work: Work): Side {
  return async ({ inputs, folder, time }) => {
    // Every row's process loads this file, and these would add to its memory.
    const { launchBrowser } = await import("@varve/conformance/runtimes/browser");
    const { bundle } = await import("@varve/conformance/runtimes/bundle");
    const site = join(folder, "site");
    const script = fileURLToPath(new URL("../../browser/parquet.js", import.meta.url));
    await bundle(script, join(site, "page.js"), { platform: "browser", loader: { ".wasm": "file" } });
    await writeFile(join(site, "index.html"), "<!doctype html><title>Parquet</title>");
    if (work === "decode") await copyFile(join(inputs.file!, "data.parquet"), join(site, "input"));
    else await writeFile(join(site, "input"), await toArrowBytes(await loadRows(inputs.source!)));
    const [server, browser] = [await serveFolder(site), await launchBrowser()];
    try {
      const page = await browser.newPage();
      await page.goto(server.origin);
      await page.evaluate(`import("./page.js").then((it) => it.prepare("${library}", "${work}"))`);
      await time(() => page.evaluate("timed()"));
      const [download] = await Promise.all([page.waitForEvent("download"), page.evaluate("save()")]);
      const result = Buffer.concat(await (await download.createReadStream()).toArray());
      await (work === "decode" ? saveRows(fromArrow(result), folder) : writeFile(join(folder, "data.parquet"), result));
    } finally {
      await Promise.all([browser.close(), server.stop()]);
      await rm(site, { recursive: true });
    }
  };
}

export const browserCases: Cases = (size): Case[] => {
  const source = rows("variants", scaled(1_000_000, size, 2000));
  return (["decode", "encode"] as const).map((work) => ({
    name: `browser-${work}`,
    inputs: { source, file: { make: "parquet_file", options: { rows: source } } },
    backEnd: "wasm",
    varve: inBrowser("varve", work),
    peers: [{ name: "parquet-wasm", target: 1.5, routes: [inBrowser("parquetWasm", work)] }],
    check: { kind: work === "decode" ? "rows" : "parquet", sql: "FROM source" },
  }));
};
