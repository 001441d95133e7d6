import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer, get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { writeParquet } from "@varve/parquet";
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
  await cp(join(example, "index.html"), join(folder, "index.html"));
  await bundle(join(example, "main.js"), join(folder, "dist/main.js"), { platform: "browser" });
  [site, browser] = await Promise.all([serveFolder(folder), launchBrowser()]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), site?.stop()]);
  await rm(folder, { recursive: true });
});

async function visit(url) {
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
  await page.goto(url);
  return { page, enter, settled, texts: (selector) => page.locator(selector).allTextContents() };
}

async function explore(table) {
  const visited = await visit(site.origin);
  await visited.enter("#location", new URL(table, site.origin).href);
  return visited;
}

async function hostThat(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test("shows a table's schema, history and rows, and lights the files that a filter reads in each version", async () => {
  const path = join(folder, "buoys");
  const sample = await bundle(join(example, "sample.mjs"), join(folder, "sample.mjs"), { platform: "node" });
  for (const _ of [1, 2]) await run(process.execPath, [sample, path]);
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

test("a host that answers everything, or sends no CORS headers, gets a message and few requests", async () => {
  let requests = 0;
  const catchAll = await hostThat((_, response) => {
    requests++;
    response.writeHead(200, { "content-type": "text/html", "access-control-allow-origin": "*" }).end("<html></html>");
  });
  const { page, enter } = await explore(`${catchAll}/t`);
  expect(await page.textContent("#error")).not.toMatch(/^$|CORS/);
  expect(requests).toBeLessThan(100);
  await enter("#location", `${await hostThat((_, response) => response.writeHead(404).end())}/t`);
  expect(await page.textContent("#error")).toContain("CORS");
});

test("the address keeps the view, a failed version shows none, and another table starts afresh", async () => {
  const table = await createTable(join(folder, "kept"), { schema: "id int", data: [{ id: 1 }, { id: 2 }] });
  const [lost] = await (await table.snapshot()).files().toArray();
  await table.overwrite([{ id: 3 }, { id: 4 }]);
  await table.addColumns("later int");
  await rm(join(folder, "kept", lost.path));
  await createTable(join(folder, "words"), { data: [{ word: "only text" }] });
  const { page, enter, settled, texts } = await explore("kept");
  await enter("#version", "1");
  await enter("#where", "id > 3");
  await page.reload().then(settled);
  expect([await texts("#schema dt"), await texts("#rows td"), await page.inputValue("#where")]).toEqual([
    ["id"],
    ["4"],
    "id > 3",
  ]);
  await enter("#where", "");
  await enter("#version", "0");
  expect([await texts("#schema dt"), await texts("#rows td"), await texts("#parts td")]).toEqual([[], [], []]);
  expect(await page.textContent("#error")).toContain("missing");
  await enter("#where", "id > 3");
  await enter("#location", `${site.origin}/words`);
  expect([await page.inputValue("#where"), await texts("#rows td")]).toEqual(["", ["only text"]]);
  expect(await page.locator("#parts td").first().innerText()).toMatch(/\.parquet$/);
});

test("a slow table shows that it is loading", async () => {
  const { page } = await visit(`${site.origin}/?table=${await hostThat(() => {})}/t`);
  await expect.poll(() => page.isVisible("#loading")).toBe(true);
});

test("long cells open whole, dates are labelled where they lie, and version 100 keeps to one line", async () => {
  const long = "word ".repeat(200);
  const table = await createTable(join(folder, "dated"), {
    schema: "day date, text string, tags array<int>",
    fsync: false,
  });
  for (const day of [1, 2, 3]) await table.append([{ day: `2026-03-0${day}`, text: long, tags: [day] }]);
  for (let version = 4; version <= 100; version++) await (await table.transaction()).commit({ operation: "NOTE" });
  const { page, texts } = await explore("dated");
  expect(await texts("#plot text.x")).toEqual(["2026-03-01", "2026-03-02", "2026-03-03"]);
  const middles = (selector) =>
    page
      .locator(selector)
      .evaluateAll((all) =>
        all.map((each) => Math.round(each.getBBox().x + each.getBBox().width / 2)).sort((a, b) => a - b),
      );
  expect(await middles("#plot text.x")).toEqual(await middles("#plot rect"));
  const lineCount = (number) => {
    const text = document.createRange();
    text.selectNodeContents(number);
    return text.getClientRects().length;
  };
  expect(await page.locator("#history b").first().evaluate(lineCount)).toBe(1);
  await page.locator("#rows td").nth(1).click();
  expect([await page.isVisible("#cell"), await page.textContent("#cell-text")]).toEqual([true, long]);
});

async function varveExplore(location) {
  const child = spawn(process.execPath, [join(repositoryRoot, "dist/cli/bin.js"), "explore", location, "--quiet"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(async () => {
    child.kill("SIGINT");
    expect(await once(child, "close")).toEqual([0, null]);
  });
  return (await once(createInterface({ input: child.stdout }), "line"))[0];
}

test("varve explore shows what each commit changed, and answers only its own page", async () => {
  const source = await createTable(join(folder, "served"), {
    schema: "id int, city string",
    data: [
      { id: 1, city: "Oslo" },
      { id: 2, city: "Cork" },
    ],
  });
  const clone = await source.clone(join(folder, "served-clone"));
  await clone.update({ values: { city: "Lagos" }, where: "id = 2" });
  const url = await varveExplore(join(folder, "served-clone"));
  const { page, settled, texts } = await visit(url);
  await settled();
  expect((await texts("#history small"))[0]).toBe("1 updated");
  await page.click("#changes summary");
  await page.waitForSelector("#changed td");
  expect((await texts("#changed tbody tr")).sort()).toEqual(["2Corkdelete", "2Lagosinsert"]);
  await page.screenshot({ path: cachePath("explorer-served.png"), fullPage: true });

  const statusOf = async (path, options = {}) =>
    (await once(get(new URL(path, url), options), "response"))[0].resume().statusCode;
  expect(await statusOf("overview")).toBe(200);
  for (const headers of [{ host: "example.org" }, { origin: "http://example.org" }, { "sec-fetch-site": "cross-site" }])
    expect(await statusOf("overview", { headers })).toBe(403);
  expect([await statusOf("/overview"), await statusOf("view", { method: "POST" })]).toEqual([403, 405]);
  expect(await statusOf("_delta_log/00000000000000000000.json")).toBe(404);
});

test.each(["served", "by URL"])("a lone Parquet file opens, %s", async (how) => {
  const rows = Array.from({ length: 30 }, (_, id) => ({ id }));
  await writeFile(join(folder, "lone.parquet"), await writeParquet(rows, { rowGroupRows: 10 }));
  const { enter, settled, texts } = await (how === "served"
    ? visit(await varveExplore(join(folder, "lone.parquet")))
    : explore("lone.parquet"));
  await settled();
  await enter("#where", "id = 12");
  expect([await texts("#rows td"), await texts("#plot rect.read")]).toEqual([["12"], ["Row group 1"]]);
});
