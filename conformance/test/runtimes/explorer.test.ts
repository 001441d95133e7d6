import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createTable } from "@varve/table";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { cachePath, repositoryRoot } from "../../src/cache.ts";
import { deltaRs } from "../../src/delta-rs.ts";
import { run } from "../../src/run.ts";
import { launchBrowser } from "../../src/runtimes/browser.ts";
import { bundle } from "../../src/runtimes/bundle.ts";
import { type StaticServer, serveFolder } from "../../src/servers/static-server.ts";

const example = join(repositoryRoot, "examples/explorer");
let folder: string;
let site: StaticServer;
let browser: Browser;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "varve-explorer-"));
  for (const name of ["index.html", "style.css"]) await cp(join(example, name), join(folder, name));
  await bundle(join(example, "main.js"), join(folder, "dist/main.js"), { platform: "browser" });
  [site, browser] = await Promise.all([serveFolder(folder), launchBrowser()]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), site?.stop()]);
  await rm(folder, { recursive: true });
});

async function explore(table) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 790 } });
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error));
  onTestFinished(() => page.close().then(() => expect(crashes).toEqual([])));
  const settled = () => page.waitForSelector("main[aria-busy=false]", { state: "attached" });
  const enter = async (selector, text) => {
    await page.fill(selector, text);
    await page.press(selector, "Enter");
    await settled();
  };
  await page.goto(site.origin);
  await enter("#location", `${site.origin}/${table}`);
  return { page, enter, texts: (selector) => page.locator(selector).allTextContents() };
}

test("shows a table's schema, history and rows, and lights the files that a filter reads in each version", async () => {
  const path = join(folder, "buoys");
  const sample = await bundle(join(example, "sample.mjs"), join(folder, "sample.mjs"), { platform: "node" });
  await run(process.execPath, [sample, path]);
  const { page, enter, texts } = await explore("buoys");
  expect(await texts("#schema dt")).toEqual(["lon", "lat", "buoy", "day", "celsius", "wave_m"]);
  expect(await texts("#history span")).toEqual(["OPTIMIZE", ...Array(6).fill("WRITE"), "CREATE TABLE"]);

  const where = "lon BETWEEN -32 AND -20 AND lat BETWEEN 42 AND 48";
  await enter("#where", where);
  await page.screenshot({ path: cachePath("explorer.png") });
  const { total, read } = await deltaRs.python(
    `
files = pa.table(deltalake.DeltaTable(input).get_add_actions(flatten=True)).to_pylist()
read = [f["path"] for f in files if f["min.lon"] <= -20 and f["max.lon"] >= -32 and f["min.lat"] <= 48 and f["max.lat"] >= 42]
result = {"total": len(files), "read": sorted(read)}`,
    path,
  );
  expect(read.length).toBeLessThan(total / 3);
  expect(await texts("#plot rect")).toHaveLength(total);
  expect((await texts("#plot rect.read")).sort()).toEqual(read);

  await enter("#version", "1");
  expect(await texts("#file-summary")).toEqual(["Reads 1 of 1 file, 100% of the bytes"]);
  await enter("#where", `${where} AND wave_m IS NULL`);
  const expected = await deltaRs.rows(path, {
    version: 1,
    sql: `SELECT buoy FROM t WHERE ${where} AND wave_m IS NULL`,
  });
  expect(expected.length).toBeGreaterThan(0);
  expect((await texts("#rows td:nth-child(3)")).sort()).toEqual(expected.map(({ buoy }) => buoy).sort());

  await page.selectOption("#x", "day");
  expect(await texts("#plot rect")).toHaveLength(1);
  await enter("#where", "depth > 1");
  expect(await page.textContent("#error")).toContain("depth");
  expect(await texts("#rows td")).toEqual([]);
  await enter("#location", `${site.origin}/absent`);
  expect(await page.textContent("#error")).toContain("no Delta table");
});

test("shows a table's text as text", async () => {
  const markup = "<b class=marked>bold</b>&amp;";
  const table = await createTable(join(folder, "markup"), {
    data: [{ [markup]: 1, note: markup, big: 2n ** 62n + 1n }],
    properties: { "delta.columnMapping.mode": "name" },
  });
  await (await table.transaction()).commit({ operation: markup });
  const { page, texts } = await explore("markup");
  expect(await texts("#rows td")).toEqual(["1", markup, "4611686018427387905"]);
  for (const place of ["#rows th", "#schema dt", "#x option", "#history span"])
    expect((await texts(place))[0]).toBe(markup);
  expect(await texts("#plot rect")).toHaveLength(1);
  expect(await page.locator(".marked").count()).toBe(0);
});
