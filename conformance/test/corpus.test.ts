import { once } from "node:events";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { create } from "tar";
import { expect, onTestFinished, test } from "vitest";
import { corpusPath, corpusSets } from "../src/corpus.ts";

test("without the archives, a set is downloaded once at its pinned commit, and a failure leaves nothing", async () => {
  const folder = await mkdtemp(join(tmpdir(), "varve-corpus-"));
  for (const name of ["testdata", "testdata-other"]) {
    await mkdir(join(folder, "repository", name), { recursive: true });
    await writeFile(join(folder, "repository", name, "a.bin"), name);
  }
  const archive = await create({ gzip: true, cwd: folder }, ["repository"]).concat();
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    if (requests.length === 1) response.writeHead(503).end();
    else response.end(archive);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => {
    server.close();
    return rm(folder, { recursive: true });
  });
  await once(server, "listening");

  const options = {
    cache: join(folder, "cache"),
    archives: folder,
    origin: `http://127.0.0.1:${server.address().port}`,
  };
  const fetchSet = () => corpusPath("RoaringFormatSpec", options);
  await expect(fetchSet()).rejects.toMatchObject({ code: "NOT_FOUND", message: expect.stringContaining("503") });
  const [path] = await Promise.all([fetchSet(), fetchSet(), fetchSet()]);

  const pinned = `/RoaringBitmap/RoaringFormatSpec/tar.gz/${corpusSets.RoaringFormatSpec.commit}`;
  expect(requests).toEqual([pinned, pinned]);
  expect(await readdir(path)).toEqual(["testdata"]);
  expect(await readFile(join(path, "testdata", "a.bin"), "utf8")).toBe("testdata");
});
