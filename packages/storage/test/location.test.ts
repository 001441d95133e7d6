import { expect, test } from "vitest";
import { openStore, parseLocation } from "../src/index.ts";

test.each([
  ["s3a://b/t/", "s3://b", "t"],
  ["s3://b", "s3://b", ""],
  ["gs://b/São Paulo/50% #1?!'()*", "gs://b", "São Paulo/50% #1?!'()*"],
  ["s3://b/S%C3%A3o%2520", "s3://b", "São%20"],
  ["abfss://c@acct.dfs.core.windows.net/t", "az://c@acct.blob.core.windows.net", "t"],
  ["file:/a//b", "file://", "a/b"],
  ["https://Example.test:443/a%23", "https://example.test", "a#"],
])("J9: parses %s", (location, storeUrl, key) => {
  expect(parseLocation(location)).toMatchObject({ storeUrl, key });
});

test.each([
  "s3://b/a/%2E%2E/c",
  "s3://me:SECRET@b/t",
  "az://c/t?sv=1&sig=SECRET",
  "https://h.test/t?SECRET",
  "file://h/a",
])("J9: refuses %s without quoting it", (location) => {
  const error = expect.objectContaining({ code: "INVALID_LOCATION", message: expect.not.stringContaining("SECRET") });
  expect(() => parseLocation(location)).toThrow(error);
});

test("refuses unknown options and missing credentials", async () => {
  await expect(openStore("s3://b/t", { fsync: false })).rejects.toMatchObject({ code: "INVALID_OPTION" });
  for (const location of ["s3://b/t", "gs://b/t", "az://c@acct/t"]) {
    await expect(openStore(location, { env: {} })).rejects.toMatchObject({ code: "MISSING_CREDENTIALS" });
  }
});

test("keeps Azure credentials to their own account and cloud", async () => {
  const env = { AZURE_STORAGE_ACCOUNT_NAME: "mine", AZURE_STORAGE_SAS_TOKEN: "sig=1" };
  await expect(openStore("az://c@other/t", { env })).rejects.toMatchObject({ code: "MISSING_CREDENTIALS" });
  await expect(openStore("abfss://c@mine.example.test/t", { env })).rejects.toMatchObject({ code: "INVALID_LOCATION" });
});

test.each([
  ["dbfs:/mnt/x", "UNSUPPORTED_FEATURE"],
  ["HDFS:/x", "UNSUPPORTED_FEATURE"],
  ["s3:/b/k", "INVALID_LOCATION"],
  ["abfss:/c@a.dfs.core.windows.net/t", "INVALID_LOCATION"],
  ["memory:/t", "INVALID_LOCATION"],
  ["https:/host.test/t", "INVALID_LOCATION"],
  ["s3:b/k", "INVALID_LOCATION"],
  ["s3:\\b\\k", "INVALID_LOCATION"],
  [" s3://b/k", "INVALID_LOCATION"],
  ["jdbc:hive2://host/t", "INVALID_LOCATION"],
])("%j is refused, and is no local folder", async (location, code) => {
  await expect(openStore(location)).rejects.toMatchObject({ code });
});

test.each(["file:/x", "C:/data", "c://data", "C:\\data", "./dbfs:/x", "/mnt/s3:/x", "day=12:30/t", "backup:1"])(
  "%j is local",
  async (location) => {
    expect((await openStore(location)).store.url).toBe("file://");
  },
);
