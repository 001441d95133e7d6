import { afterEach, expect, test, vi } from "vitest";

const NAMES = [
  "id",
  "__proto__",
  "constructor",
  "7",
  "",
  'a"b\\',
  "}); throw 1; ({",
  `\`$${"{x}"}\``,
  "\u2028\n",
  "\ud800",
  "r0",
];
const MANY = [...NAMES, ...Array.from({ length: 20 }, (_, at) => `column ${at}`)];

afterEach(() => vi.restoreAllMocks());

async function expectRows(names, rowCount) {
  const { rowMaker } = await import("../src/row-maker.ts");
  const readers = names.map((_, at) => (row) => ({ at, row }));
  const made = rowMaker(names, readers, rowCount)(5);
  expect(Object.getPrototypeOf(made)).toBe(Object.prototype);
  expect(Object.entries(made)).toEqual(
    Object.entries(Object.fromEntries(names.map((name, at) => [name, { at, row: 5 }]))),
  );
}

test.each([1, 100_000])("any name is a key of its own, in a batch of %i rows", async (rowCount) => {
  for (const names of [[], NAMES, MANY]) await expectRows(names, rowCount);
});

test("a runtime that compiles no code is asked once, and gets the same rows", async () => {
  vi.resetModules();
  await import("../src/row-maker.ts");
  const { construct } = Reflect;
  let refusals = 0;
  vi.spyOn(Reflect, "construct").mockImplementation((target, ...rest) => {
    if (target !== Function) return construct(target, ...rest);
    refusals++;
    throw new EvalError("Code generation from strings disallowed for this context");
  });
  for (const names of [NAMES, MANY]) await expectRows(names, 100_000);
  expect(refusals).toBe(1);
});
