// The TypeScript evaluator is checked against Spark. Here the addon's programs are checked against it.
import {
  batchFromRows,
  columnToValues,
  concatColumns,
  decodeDictionary,
  field,
  filterColumn,
  parseSchema,
  parseType,
  takeBatch,
} from "@varve/columnar";
import {
  bindExpression,
  compileFilter,
  evaluate,
  evaluateOn,
  matchRest,
  matchRows,
  matchRowsOn,
} from "@varve/expressions";
import { loadNative, loadWasm } from "@varve/native";
import { openParquet, writeParquet } from "@varve/parquet";
import { expect, test } from "vitest";
import { COLUMNS } from "../../src/expressions/grammar.ts";
import { randomExpression } from "../../src/expressions/terms.ts";
import { Random } from "../../src/random.ts";
import { FULL } from "../interop/support.ts";

const implementations = [loadNative(), await loadWasm()].flatMap(({ kernels }) => kernels ?? []);
const seeded = implementations.flatMap((kernels) => (FULL ? [1, 2, 3, 4] : [1, 2]).map((seed) => [seed, kernels]));
const ROWS = 2100;
const schema = { fields: Object.entries(COLUMNS).map(([name, [type]]) => field(name, parseType(type))) };
const ONE_ROW = { schema: { fields: [] }, rowCount: 1, columns: [] };
const constant = (text, type) =>
  decodeDictionary(evaluate(bindExpression(`CAST(${text} AS ${type})`, ONE_ROW.schema), ONE_ROW));

/** Text as positions among the first rows, which hold every value. */
function coded(column, order, distinct) {
  const indices = order.map((row, at) => (!column.validity || (column.validity[at >> 3] >> (at & 7)) & 1 ? row : 0));
  const { type, length, nullCount, validity } = column;
  return {
    layout: "dictionary",
    type,
    length,
    nullCount,
    validity,
    indices,
    dictionary: { ...distinct, nullCount: 0, validity: null },
  };
}

function randomBatch(random) {
  const wildness = random.pick([0, 0.1, 0.8]);
  const columns = Object.values(COLUMNS).map(([type, values]) => {
    const nulls = random.pick([0, 0.2]);
    const pick = () =>
      random.chance(nulls) ? "null" : random.pick(random.chance(wildness) ? values : values.slice(0, 3));
    return concatColumns(random.list(24, () => constant(pick(), type)));
  });
  const order = Int32Array.from(random.list(ROWS, () => random.below(24)));
  const batch = takeBatch({ schema, rowCount: 24, columns }, order);
  const recode = (column, at) =>
    column.layout === "bytes" && random.chance(0.5) ? coded(column, order, columns[at]) : column;
  return { ...batch, columns: batch.columns.map(recode) };
}

function bound(random, text) {
  try {
    return bindExpression(text, schema, { timeZone: random.pick(["UTC", "+05:30", "America/New_York"]), now: 0 });
  } catch {
    return undefined;
  }
}

function hasKernels(text) {
  const test = bound(new Random(0), `(${text}) IS NULL`);
  const program = test && compileFilter(test);
  return program !== undefined && program.rest === undefined;
}

const outcome = async (work) =>
  Promise.resolve()
    .then(work)
    .catch(({ code, message }) => ({ code, message }));
const bitsOf = (bits) => Array.from({ length: ROWS }, (_, row) => (bits[row >> 3] >> (row & 7)) & 1).join("");
const shown = (column) =>
  columnToValues(column, "json")
    .map((value) => (Object.is(value, -0) ? "-0" : JSON.stringify(value)))
    .join();

test.each(seeded)("values and errors are the evaluator's (seed %i)", async (seed, kernels) => {
  const random = new Random(seed);
  const counts = { asked: 0, answered: 0, failed: 0 };
  const counting = {
    async evaluate(request) {
      const result = await kernels.evaluate(request);
      counts.asked++;
      counts.answered += Number(result !== null);
      return result;
    },
  };
  for (let round = 0; round < 10; round++) {
    const batch = randomBatch(random);
    for (const text of random.list(600, () => randomExpression(random, 2)).filter(hasKernels)) {
      const expression = bound(random, text);
      const { asked } = counts;
      const native = expression && (await outcome(async () => shown(await evaluateOn(counting, expression, batch))));
      if (counts.asked === asked) continue;
      counts.failed += Number(typeof native !== "string");
      expect(native, text).toEqual(await outcome(() => shown(evaluate(expression, batch))));
    }
  }
  expect(counts.answered).toBeGreaterThan(300);
  expect(counts.answered / (counts.asked - counts.failed)).toBeGreaterThan(0.95);
});

function randomCondition(random) {
  const terms = [];
  for (const count = random.between(1, 3); terms.length < count; ) {
    const text = randomExpression(random, 2);
    const term = bound(random, text);
    if (term?.type.kind === "boolean" && term.columns.length > 0) terms.push(`(${text})`);
  }
  return terms.join(" AND ");
}

test.each(seeded)("a filter gives the same rows, from a batch and from a file (seed %i)", async (seed, kernels) => {
  const random = new Random(seed);
  let fused = 0;
  for (let round = 0; round < 10; round++) {
    const batch = randomBatch(random);
    const options = { dictionaryBytes: random.pick([1, 40, 1000]), pageRows: 300, pageVersion: random.pick([1, 2]) };
    const file = await openParquet(await writeParquet(batch, options), { kernels });
    for (const text of random.list(40, () => randomCondition(random))) {
      const condition = bound(random, text);
      if (!condition) continue;
      expect(await outcome(async () => bitsOf(await matchRowsOn(kernels, condition, batch))), text).toEqual(
        await outcome(() => bitsOf(matchRows(condition, batch))),
      );
      const program = compileFilter(condition);
      const selected = (byte) => (byte % 100 < 60 ? 0 : random.below(256));
      const selection = random.chance(0.5) ? Uint8Array.from(random.list(Math.ceil(ROWS / 8), selected)) : undefined;
      const inputs = program?.inputs.map(({ path }) => ({ column: path, keep: path.length === 1 }));
      const found = program && (await file.filterRowGroup(0, { program, inputs, selection }));
      const all = await outcome(() => matchRows(condition, batch));
      if (!found || all.code) continue;
      fused++;
      const expected = all.map((byte, at) => byte & (selection?.[at] ?? 255));
      expect(bitsOf(matchRest(condition, batch, found.matches)), text).toBe(bitsOf(expected));
      for (const [at, column] of found.columns.entries()) {
        const whole = batch.columns[schema.fields.findIndex(({ name }) => name === program.inputs[at].path[0])];
        if (column) expect(shown(column), text).toBe(shown(filterColumn(whole, found.matches)));
      }
    }
  }
  expect(fused).toBeGreaterThan(150);
});

test.each(implementations)("every character changes case as it does in JavaScript (%#)", async (kernels) => {
  const texts = { fields: [field("s", { kind: "string" })] };
  for (const name of ["upper", "lower"]) {
    const expression = bindExpression(`${name}(s)`, texts);
    for (let start = 0; start < 0x20000; start += start < 0x600 ? 1 : 32) {
      const points = Array.from({ length: start < 0x600 ? 1 : 32 }, (_, at) => start + at);
      const text = String.fromCodePoint(...points).toWellFormed();
      const one = constant(`X'${Buffer.from(`A${text}Σ ${text}`).toString("hex")}'`, "string");
      const column = coded({ ...one, length: ROWS }, new Int32Array(ROWS), one);
      const result = await evaluateOn(kernels, expression, { schema: texts, rowCount: ROWS, columns: [column] });
      const [given] = columnToValues(one);
      expect(columnToValues(result.dictionary)[0]).toBe(name === "upper" ? given.toUpperCase() : given.toLowerCase());
    }
  }
});

test.each(implementations)("kernels round, truncate, search and parse as the evaluator does (%#)", async (kernels) => {
  const random = new Random(9);
  const word = () => random.list(random.below(6), () => random.pick(["a", "ab", "/", "//", "é", "😀"])).join("");
  const row = () => ({
    x: random.chance(0.02)
      ? random.pick([Number.NaN, -0, Infinity])
      : (random.below(2e6) - 1e6) / random.pick([8, 1000, 7]),
    y: random.chance(0.3) ? null : (random.below(2e6) - 1e6) / 1000,
    d: ((random.below(2e6) - 1e6) / 1000).toFixed(3),
    n: BigInt.asIntN(64, BigInt(random.below(2 ** 31)) ** BigInt(random.between(0, 3))),
    k: random.pick([-3, -1, 1, 2, 4]),
    at: new Date((random.below(2e9) - 1e9) * 40_001),
    s: word().repeat(random.chance(0.05) ? 99 : 1),
    t: word().slice(0, 1).toWellFormed(),
  });
  const types = parseSchema("x double, y double, d decimal(9,3), n long, k int, at timestamp, s string, t string");
  const batch = batchFromRows(random.list(ROWS, row), types);
  const units = "year quarter month week day hour minute second millisecond".split(" ");
  const texts =
    `round(x); round(x, 2); round(float(y), 1); round(d, 2); round(d); round(n, 1); floor(x); ceil(x); floor(d);
    ceil(d); sqrt(x); greatest(x, y, 0); least(y, x); least(s, t); greatest(d, k); CAST(y AS decimal(10, 2)); string(n);
    bigint(string(n)); double(concat(string(k), '.25e2')); instr(s, t); locate('/a', s); split_part(s, t, k);
    split_part(s, '//', -1); replace(s, t, 'é')`.split(";");
  for (const text of [...texts, ...units.map((unit) => `date_trunc('${unit}', at)`)]) {
    const expression = bindExpression(text, types, { timeZone: "-03:30" });
    let answer = null;
    const watched = { evaluate: async (request) => (answer = await kernels.evaluate(request)) };
    expect(shown(await evaluateOn(watched, expression, batch)), text).toBe(shown(evaluate(expression, batch)));
    expect(answer, text).not.toBeNull();
  }
});
