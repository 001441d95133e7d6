import { crc32 as zlibCrc32 } from "node:zlib";
import { expect, test } from "vitest";
import { portableCrc32 } from "../src/crc32.ts";
import { hasCode, restate, settleAll, takeKernels, VarveError } from "../src/index.ts";

test("the portable CRC-32 agrees with zlib at every length", () => {
  const bytes = Uint8Array.from({ length: 40 }, (_, at) => at * 151 + 7);
  for (let length = 0; length <= bytes.length; length++)
    expect(portableCrc32(bytes.subarray(0, length))).toBe(zlibCrc32(bytes.subarray(0, length)));
});

test("an error spells its options as the interface asks, and leaves the user's text alone", () => {
  const error = new VarveError("INVALID_OPTION", (spell) => `Give ${spell("sortBy")} no column named sortBy.`);
  expect(error.message).toBe("Give sortBy no column named sortBy.");
  expect(error.describe(() => "--sort-by")).toBe("Give --sort-by no column named sortBy.");
});

test("a restated error keeps its code and fields", () => {
  const cause = new VarveError("INVALID_VALUE", "bad", { column: "a", row: 3 });
  const error = restate(cause, "worse", { row: 4 });
  expect(error).toMatchObject({ code: "INVALID_VALUE", message: "worse", column: "a", row: 4, cause });
  expect([hasCode(error, "INVALID_VALUE"), hasCode(error, "NOT_FOUND"), hasCode({ ...error }, error.code)]).toEqual([
    true,
    false,
    false,
  ]);
});

test("settleAll fails only once all the work has ended", async () => {
  let hasEnded = false;
  const slow = new Promise((resolve) => setTimeout(resolve, 5)).then(() => (hasEnded = true));
  await expect(settleAll([Promise.reject(new Error("first")), slow])).rejects.toThrow("first");
  expect(hasEnded).toBe(true);
});

test("kernels may be methods of a class, and a slip is refused", () => {
  class Own {
    #size = 3;
    allocate() {
      return new Uint8Array(this.#size);
    }
  }
  const { allocate, ...rest } = takeKernels(new Own());
  expect([allocate().length, rest]).toEqual([3, {}]);
  for (const slip of [null, "native", { kernels: {} }, { gather: true }])
    expect(() => takeKernels(slip)).toThrow(expect.objectContaining({ code: "INVALID_OPTION", option: "kernels" }));
});
