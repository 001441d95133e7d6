// Random operations, each with what it does to a plain array of rows.
import { range } from "./helpers.ts";

export const SCHEMA = "id int, p string, v int, text string, s struct<a: int, b: string>";

export function seededRandom(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return Math.floor(((state >>> 0) / 2 ** 32) * limit);
  };
  return { below, of: (choices) => choices[below(choices.length)] };
}

const plus = (a, b) => (a === null || b === null ? null : a + b);
const PARTITIONS = ["a", "b c%", null];

/** `apply` takes the rows before and gives those after. It returns an untouched row as the same object. */
export class Operations {
  #random;
  #textLength;
  #nextId = 0;

  constructor(random, textLength) {
    this.#random = random;
    this.#textLength = textLength;
  }

  row(id = this.#nextId++) {
    const { below, of } = this.#random;
    const s = of([null, { a: below(9), b: null }, { a: null, b: "b" }]);
    return {
      id,
      p: of(PARTITIONS),
      v: of([null, below(10), below(10), below(10)]),
      text: `${id}`.padEnd(this.#textLength, of(["x", "y"])),
      s,
    };
  }

  rows() {
    return range(this.#random.of([1, 8, 30]), () => this.row());
  }

  predicate() {
    const { below, of } = this.#random;
    const [n, id] = [below(10), below(this.#nextId)];
    return of([
      [`id % 4 = ${n % 4}`, (row) => row.id % 4 === n % 4],
      [`id BETWEEN ${id} AND ${id + 12}`, (row) => row.id >= id && row.id <= id + 12],
      [`v = ${n}`, (row) => row.v === n],
      [`NOT (v < ${n})`, (row) => row.v !== null && row.v >= n],
      ["p = 'a'", (row) => row.p === "a"],
      ["p IS NULL AND v IS NOT NULL", (row) => row.p === null && row.v !== null],
      [`s.a > ${n} OR id = ${id}`, (row) => (row.s?.a ?? -1) > n || row.id === id],
    ]);
  }

  assignment() {
    return this.#random.of([
      [{ v: "v + 1" }, (row) => ({ ...row, v: plus(row.v, 1) })],
      [{ p: "'b c%'", v: null }, (row) => ({ ...row, p: "b c%", v: null })],
      [{ "s.a": "v", v: "s.a" }, (row) => ({ ...row, v: row.s?.a ?? null, s: { a: row.v, b: row.s?.b ?? null } })],
      [{ text: "upper(text)" }, (row) => ({ ...row, text: row.text.toUpperCase() })],
    ]);
  }

  append() {
    const rows = this.rows();
    return { label: "append", run: (table) => table.append(rows), apply: (before) => [...before, ...rows] };
  }

  overwrite() {
    const [where, test] = this.predicate();
    const rows = this.rows().filter(test);
    return {
      label: `overwrite ${where}`,
      run: (table) => table.overwrite(rows, { where }),
      apply: (before) => [...before.filter((row) => !test(row)), ...rows],
    };
  }

  delete() {
    const [where, test] = this.predicate();
    return {
      label: `delete ${where}`,
      run: (table) => table.delete({ where }),
      apply: (before) => before.filter((row) => !test(row)),
    };
  }

  update() {
    const [[where, test], [set, change]] = [this.predicate(), this.assignment()];
    return {
      label: `update ${JSON.stringify(set)} ${where}`,
      run: (table) => table.update({ set, where }),
      apply: (before) => before.map((row) => (test(row) ? change(row) : row)),
    };
  }

  merge() {
    const { below, of } = this.#random;
    const old = new Set(range(of([0, 3, 40]), () => below(this.#nextId)));
    const source = [...[...old].map((id) => this.row(id)), ...this.rows()];
    const [on, joins, isTotal] = of([
      ["target.id = source.id", (t, s) => t.id === s.id, true],
      ["source.id + 1 <=> target.id + 1", (t, s) => t.id === s.id, true],
      ["target.id >= source.id AND target.id <= source.id", (t, s) => t.id === s.id, true],
      ["target.id = source.id AND target.p <=> source.p", (t, s) => t.id === s.id && t.p === s.p, false],
      [
        "target.id = source.id AND target.p = 'a' AND source.v > 2",
        (t, s) => t.id === s.id && t.p === "a" && s.v > 2,
        false,
      ],
      [
        "target.id = source.id AND target.v <> source.v",
        (t, s) => t.id === s.id && t.v !== null && s.v !== null && t.v !== s.v,
        false,
      ],
    ]);
    const always = () => true;
    const star = [{ update: "*" }, always, (_, s) => ({ ...s })];
    const add = [{ update: { v: "target.v + source.v" } }, always, (t, s) => ({ ...t, v: plus(t.v, s.v) })];
    const text = [
      { where: "target.v < source.v", update: { text: "source.text" } },
      (t, s) => t.v !== null && t.v < s.v,
      (t, s) => ({ ...t, text: s.text }),
    ];
    const drop = [{ where: "source.v IS NULL", delete: true }, (_, s) => s.v === null, () => []];
    const matched = of([
      [],
      [star],
      [add],
      [drop, star],
      [text, add],
      [text, drop],
      [[{ delete: true }, always, () => []]],
    ]);
    // Under a narrower condition an old id may go unmatched, and inserting it would make ids repeat.
    const insertAll = [{ insert: "*" }, always, (s) => s];
    const insertSome = [
      { where: "v > 6", insert: { id: "id", v: "-v", text: "''" } },
      (s) => s.v > 6,
      (s) => ({ id: s.id, p: null, v: -s.v, text: "", s: null }),
    ];
    const notMatched = isTotal ? of([[], [insertAll], [insertSome], [insertSome, insertAll]]) : [];
    const [[first, firstTest], [second, secondTest], [set, change]] = [
      this.predicate(),
      this.predicate(),
      this.assignment(),
    ];
    const [update, remove] = [
      [{ where: first, update: set }, firstTest, change],
      [{ where: second, delete: true }, secondTest, () => []],
    ];
    const some = [[update], [remove], [update, remove], [remove, [{ update: set }, always, change]]];
    const bySource = of(matched.length + notMatched.length === 0 ? some : [...some, [], [], [], []]);
    const written = (clauses) => clauses.map(([clause]) => clause);
    const options = {
      on,
      whenMatched: written(matched),
      whenNotMatched: written(notMatched),
      whenNotMatchedBySource: written(bySource),
    };
    const choose = (clauses, ...rows) => clauses.find(([, test]) => test(...rows))?.[2](...rows);
    const apply = (before) => [
      ...before.flatMap((t) => {
        const s = source.find((s) => joins(t, s));
        return (s ? choose(matched, t, s) : choose(bySource, t)) ?? t;
      }),
      ...source.flatMap((s) => (before.some((t) => joins(t, s)) ? [] : (choose(notMatched, s) ?? []))),
    ];
    return { label: `merge ${JSON.stringify(options)}`, run: (table) => table.merge(source, options), apply };
  }

  /** `versions` holds the rows of each version so far. */
  next(versions) {
    const kind = this.#random.of([
      "append",
      "append",
      "overwrite",
      "delete",
      "update",
      "update",
      "merge",
      "merge",
      "merge",
      "merge",
      "restore",
    ]);
    if (kind !== "restore") return this[kind]();
    const version = this.#random.below(versions.length);
    return { label: `restore ${version}`, run: (table) => table.restore({ version }), apply: () => versions[version] };
  }
}
