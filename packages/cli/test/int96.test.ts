import { expect, test } from "vitest";
import { file, json, newTable, ok, varve } from "./harness.ts";

// Written by pyarrow with use_deprecated_int96_timestamps.
/** 86,399,000,000,001 nanoseconds after the epoch. */
const FINER =
  "UEFSMRUEFRgVGEwVAhUAEgAAATa0VZROAACMPSUAFQYVChUKXBUCFQAVAhUQFQQVABIcAAAAAgEBAgAVBBksNQAYBnNjaGVtYRUCABUGJQIYAXQAFgIZHBkcJgAcFQYZNQAGEBkYAXQVABYCFm4WbiY8JggpLBUEFQAVAgAVABUQFQIAPCkGGSYAAgAAABZuFgImCBZuACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNy4wLjAZHBwAAACEAAAAUEFSMQ==";
/** The last microseconds of 1969 and of 9999, and a null. */
const WHOLE =
  "UEFSMRUEFTAVMEwVBBUAEgAAGPxOkZROAACLPSUAGPxOkZROAAAs/lEAFQYVChUKXBUGFQIVBhUQFQQVABIcAAAAAwMBAwIVBBksNQAYBnNjaGVtYRUCABUGJQIYAXQAFgYZHBkcJgAcFQYZNQAGEBkYAXQVABYGFoYBFoYBJlQmCCksFQQVABUCABUAFRAVAgA8KQYZJgIEAAAAFoYBFgYmCBaGAQAoIHBhcnF1ZXQtY3BwLWFycm93IHZlcnNpb24gMjcuMC4wGRwcAAAAiAAAAFBBUjE=";
const parquet = (base64) => file("a.parquet", Buffer.from(base64, "base64"));

test("an import refuses INT96 digits that it would lose, and keeps any year", async () => {
  const table = newTable();
  await ok("write", table, parquet(WHOLE));
  const { code, err } = await varve(["write", table, parquet(FINER)]);
  expect([code, err]).toEqual([1, expect.stringContaining("below a microsecond")]);
  const times = (await json("scan", table)).map(({ t }) => t);
  expect(times).toEqual(["1969-12-31T23:59:59.999999Z", "9999-12-31T23:59:59.999999Z", null]);
});
