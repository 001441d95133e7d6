import { expect, test } from "vitest";
import { hadoopUrl, namesStore, openStore } from "../src/index.ts";

const WORKSPACE = "c047b3e34e89407a98d7cf9949ae92a3";
const SETTINGS = { credentials: { token: "t" }, env: {} };
const NAMES = ["t/001.json", "t/002.checkpoint", "t/002.json", "t/003.json"];

/** Lists the log after its second commit, from a service that treats `startFrom` as `start` does. */
async function listed(location, settings, start) {
  const seen = [];
  async function fetch(address) {
    const url = new URL(address);
    const from = url.searchParams.get("startFrom");
    seen.push(`${url.host} ${from}`);
    const names = from === null ? NAMES : start(from);
    if (!names) return new Response(null, { status: 400, headers: { "x-ms-error-code": "UnsupportedQueryParameter" } });
    const facts = "<Content-Length>1</Content-Length><Last-Modified>Tue, 02 Jan 2024 03:04:05 GMT</Last-Modified>";
    const blobs = names.map((name) => `<Blob><Name>${name}</Name><Properties>${facts}</Properties></Blob>`);
    return new Response(`<EnumerationResults><Blobs>${blobs.join("")}</Blobs></EnumerationResults>`);
  }
  const { store } = await openStore(location, { ...SETTINGS, fetch, ...settings });
  const keys = [];
  for await (const page of store.list("t/", { after: "t/002.checkpoint" })) keys.push(...page.map(({ key }) => key));
  expect(keys).toEqual(["t/002.json", "t/003.json"]);
  return seen;
}

test("a listing starts at the name that it is to follow", async () => {
  const seen = await listed("az://c@acct", {}, (from) => NAMES.filter((name) => name >= from));
  expect(seen).toEqual(["acct.blob.core.windows.net t/002"]);
});

test.each([
  ["onelake.dfs.fabric.microsoft.com", "onelake.blob.fabric.microsoft.com"],
  ["westus-onelake.dfs.fabric.microsoft.com", "westus-onelake.blob.fabric.microsoft.com"],
  [`${WORKSPACE}.zc0.dfs.fabric.microsoft.com`, `${WORKSPACE}.zc0.blob.fabric.microsoft.com`],
  [`${WORKSPACE}.zc0.onelake.fabric.microsoft.com`, `${WORKSPACE}.zc0.onelake.fabric.microsoft.com`],
])("%s is OneLake, which is never asked to start at a name", async (host, reached) => {
  expect(await listed(`abfss://c@${host}/t`, {}, () => [])).toEqual([`${reached} null`]);
});

test.each([
  ["lists nothing", () => []],
  ["refuses", () => undefined],
])("an endpoint that %s from a name is listed from the start", async (_title, start) => {
  const seen = await listed("az://c@acct", { endpoint: "https://proxy.test" }, start);
  expect(seen).toEqual(["proxy.test t/002", "proxy.test null"]);
});

test("a store is one container of one account, however that is given", async () => {
  const urlOf = async (location, settings) => (await openStore(location, { ...SETTINGS, ...settings })).store.url;
  const urls = [
    await urlOf("az://c/t", { account: "one" }),
    await urlOf("az://c/t", { env: { AZURE_STORAGE_ACCOUNT_NAME: "one" } }),
    await urlOf("az://c@one/t"),
    await urlOf("abfss://c@one.dfs.core.windows.net/t"),
  ];
  expect(new Set(urls).size).toBe(1);
  expect(await urlOf("az://c/t", { account: "two" })).not.toBe(urls[0]);
  const given = ["az://c", "az://c@one", "az://d", "az://c@two", "az://c@one.blob.core.chinacloudapi.cn"];
  expect(given.map((url) => namesStore(url, urls[0]))).toEqual([true, true, false, false, false]);
});

test.each([
  ["az://c/t", "az://c@a.blob.core.windows.net", "abfss://c@a.dfs.core.windows.net"],
  ["wasbs://c@a.blob.core.windows.net/t", "az://c@a.blob.core.windows.net", "wasbs://c@a.blob.core.windows.net"],
  ["t", "az://c@a.z5.blob.storage.azure.net", "abfss://c@a.z5.dfs.storage.azure.net"],
  ["s3a://b/t", "s3://b", "s3a://b"],
  ["s3://b/t", "s3://b", "s3://b"],
  ["gs://b/t", "gs://b", "gs://b"],
])("Hadoop's name for the store of %s", (location, storeUrl, expected) => {
  expect(hadoopUrl(storeUrl, location)).toBe(expected);
});
