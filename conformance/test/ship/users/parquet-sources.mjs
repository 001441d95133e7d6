import assert from "node:assert/strict";
import { once } from "node:events";
import { createWriteStream, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { PassThrough, Writable } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { batchFromRows, parseSchema } from "varve/columnar";
import { openParquet, ParquetWriter, readParquet, writeParquet } from "varve/parquet";

const schema = parseSchema("id int, x double");
const rows = Array.from({ length: 100_000 }, (_, id) => ({ id, x: Math.sin(id) }));
const bytes = await writeParquet(rows, { schema, rowGroupRows: 5000 });
const some = { rows: [{ start: 7000, end: 7003 }] };
writeFileSync("a b#.parquet", bytes);

test("each kind of source gives the same rows", async () => {
  const slices = { byteLength: bytes.length, slice: async (start, end) => bytes.slice(start, end).buffer };
  for (const source of [bytes.slice().buffer, new Blob([bytes]), "a b#.parquet", pathToFileURL("a b#.parquet"), slices])
    assert.deepEqual(await readParquet(source, some), rows.slice(7000, 7003));
  await assert.rejects(readParquet("absent.parquet"), { code: "NOT_FOUND" });
  await assert.rejects(readParquet("s3://bucket/key"), { code: "INVALID_OPTION" });
});

test("a URL is read by ranges, and a known footer is not read again", async (context) => {
  let [sent, tag] = [0, "1"];
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization !== "Bearer key" && url.startsWith("/private")) return response.writeHead(403).end();
    if (url === "/whole") return response.end(bytes);
    const [first, last] = headers.range.match(/\d+/g).map(Number);
    sent += last + 1 - first;
    response.writeHead(206, { ETag: tag, "Content-Range": `bytes ${first}-${last}/${bytes.length}` });
    response.end(bytes.subarray(first, last + 1));
  }).listen(0, "127.0.0.1");
  context.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const base = `http://127.0.0.1:${server.address().port}`;
  assert.deepEqual(await readParquet(`${base}/ranges`, some), rows.slice(7000, 7003));
  assert.ok(sent < bytes.length / 5);
  const withKey = new Request(`${base}/private`, { headers: { Authorization: "Bearer key" } });
  for (const source of [`${base}/whole`, withKey])
    assert.deepEqual(await readParquet(source, some), rows.slice(7000, 7003));
  await assert.rejects(
    readParquet(`${base}/private?sig=secret`),
    ({ message }) => /403/.test(message) && !/secret/.test(message),
  );

  const { metadata } = await openParquet(bytes);
  sent = 0;
  const file = await openParquet(`${base}/ranges`, { metadata });
  assert.deepEqual([file.rowCount, sent], [rows.length, 1]);
  tag = "2";
  await assert.rejects(file.readRowGroup(0), /has changed/);
});

test("a file goes to a web or a Node stream, which ends with it", async () => {
  for (const wrap of [(stream) => stream, Writable.toWeb]) {
    const stream = createWriteStream("streamed.parquet");
    const writer = new ParquetWriter(wrap(stream), schema, { rowGroupRows: 5000 });
    await writer.write(batchFromRows(rows, schema));
    await writer.close();
    assert.ok(stream.writableFinished);
    assert.deepEqual(await readParquet(readFileSync("streamed.parquet")), rows);
  }
});

test("a stream's failure is the writer's", async () => {
  const writer = new ParquetWriter(createWriteStream("no folder/x.parquet"), schema);
  await assert.rejects(
    writer.write(batchFromRows(rows, schema)).then(() => writer.close()),
    { code: "ENOENT" },
  );
});

test("a stream that is destroyed while it holds a write ends the writer", async () => {
  for (const error of [new Error("gone"), undefined]) {
    const stream = new PassThrough({ highWaterMark: 16 });
    setTimeout(() => stream.destroy(error), 100);
    const writer = new ParquetWriter(stream, schema, { rowGroupRows: 5000 });
    await assert.rejects(
      writer.write(batchFromRows(rows, schema)).then(() => writer.close()),
      error ?? { code: "STORAGE_FAILED" },
    );
  }
});

test("another file's footer is refused", async () => {
  const { metadata } = await openParquet(await writeParquet(rows.slice(0, 1), { schema }));
  for (const given of [metadata, {}])
    await assert.rejects(readParquet(bytes, { metadata: given }), { code: "INVALID_OPTION" });
});
