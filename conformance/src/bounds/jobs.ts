import { type Batch, bytesColumn, fixedColumn, parseSchema, repeatValue, toArrow } from "@varve/columnar";
import { createTable, sql, type Table, type TableOptions } from "@varve/table";

/** What a job is given: where its table is, how to open it, and how many times its usual size to work on. */
export interface Setting {
  readonly location: string;
  readonly options: TableOptions;
  readonly times: number;
}

/** Work whose rows are far larger than the memory budget. Each part runs in a process of its own. */
export interface Job {
  prepare(setting: Setting): Promise<unknown>;
  /** The part whose peak memory counts. */
  run(table: Table, times: number): Promise<unknown>;
  /** Conditions, with how many rows each must match afterwards. */
  expected(times: number): Readonly<Record<string, number>>;
}

const NARROW_ROWS = 150_000;
const SHARING_ROWS = 1_000_000;
const WIDE_ROWS = 3000;
const ROWS_PER_BATCH = 50_000;

/** Text that compresses about as badly as prose, and differs from row to row. */
function texts(length: number): (id: number) => string {
  let state = 1;
  const letters = Uint8Array.from({ length: length + 4096 }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return 97 + (state >>> 28);
  });
  const pool = new TextDecoder().decode(letters);
  return (id) => `${id}:${pool.slice(id % 4096)}`.slice(0, length);
}

const text3K = texts(3000);
const text200K = texts(200_000);

function* rows(count: number, make: (id: number) => object): Generator<object> {
  for (let id = 0; id < count; id++) yield make(id);
}

/** Ids in a scrambled order, beside a column that holds `text` throughout. */
function* batches(count: number, text: string): Generator<Batch> {
  const schema = parseSchema("id int, note string, a int, b int");
  const bytes = new TextEncoder().encode(text);
  const one = bytesColumn({ kind: "string" }, Int32Array.of(0, bytes.length), bytes);
  for (let first = 0; first < count; first += ROWS_PER_BATCH) {
    const rowCount = Math.min(ROWS_PER_BATCH, count - first);
    const ids = Int32Array.from({ length: rowCount }, (_, row) => ((first + row) * 7919) % count);
    const id = fixedColumn({ kind: "int32" }, ids);
    yield { schema, rowCount, columns: [id, repeatValue(one, 0, rowCount), id, id] };
  }
}

function filled(count: number, text: string, properties: Record<string, string> = {}): Job["prepare"] {
  return async ({ location, times }) => {
    // At the default budget, so that row groups are as large as other writers make them.
    await createTable(location, { data: batches(count * times, text), properties, fsync: false });
  };
}

function empty(schema: string, partitionBy: string[] = []): Job["prepare"] {
  return ({ location }) => createTable(location, { schema, partitionBy });
}

const HAS_OWN_TEXT = "length(note) = 3000 AND startswith(note, concat(id, ':'))";
const FILL = { on: "target.id = source.id", whenMatched: [{ update: { note: "source.note" } }] };

function mergeFill(properties: Record<string, string>): Job {
  return {
    prepare: filled(NARROW_ROWS, "", properties),
    run: (table, times) =>
      table.merge(
        rows(NARROW_ROWS * times, (id) => ({ id, note: text3K(id) })),
        FILL,
      ),
    expected: (times) => ({ true: NARROW_ROWS * times, [`${HAS_OWN_TEXT} AND a = id`]: NARROW_ROWS * times }),
  };
}

function wideRows(partitionBy: string[]): Job {
  return {
    prepare: empty("id int, part int, note string", partitionBy),
    run: (table, times) => table.append(rows(WIDE_ROWS * times, (id) => ({ id, part: id % 12, note: text200K(id) }))),
    expected: (times) => ({ "length(note) = 200000 AND startswith(note, concat(id, ':'))": WIDE_ROWS * times }),
  };
}

function sortShared(sortBy: string[]): Job {
  return {
    prepare: filled(SHARING_ROWS, text3K(0)),
    run: (table) => table.optimize({ sortBy }),
    expected: (times) => ({ true: SHARING_ROWS * times, "a = id AND length(note) = 3000": SHARING_ROWS * times }),
  };
}

export const JOBS: Readonly<Record<string, Job>> = {
  "wide-rows": wideRows([]),
  "wide-rows-partitioned": wideRows(["part"]),
  "merge-fill": mergeFill({}),
  "merge-fill-with-feed": mergeFill({ "delta.enableChangeDataFeed": "true", "delta.enableDeletionVectors": "true" }),
  "merge-one-to-many": {
    prepare: filled(NARROW_ROWS, ""),
    run: (table) =>
      table.merge(
        rows(100, (key) => ({ key: BigInt(key), note: text3K(key) })),
        {
          on: "target.id % 100 = source.key",
          whenMatched: [{ where: "source.note <> target.note", ...FILL.whenMatched[0]! }],
        },
      ),
    expected: (times) => ({ "length(note) = 3000 AND startswith(note, concat(id % 100, ':'))": NARROW_ROWS * times }),
  },
  "merge-into-shared": {
    prepare: filled(SHARING_ROWS, text3K(2 ** 32)),
    run: (table) =>
      table.merge(
        rows(1000, (id) => ({ id, note: text3K(id) })),
        FILL,
      ),
    expected: (times) => ({ "length(note) = 3000": SHARING_ROWS * times, [`id < 2000 AND ${HAS_OWN_TEXT}`]: 1000 }),
  },
  "update-fill": {
    prepare: filled(NARROW_ROWS, ""),
    run: (table) => table.update({ set: { note: sql`left(concat(id, ':', ${text3K(0)}), 3000)` }, where: "true" }),
    expected: (times) => ({ true: NARROW_ROWS * times, [HAS_OWN_TEXT]: NARROW_ROWS * times }),
  },
  "sort-shared": sortShared(["id"]),
  "sort-by-shared": sortShared(["note", "id"]),
  "sort-skewed": {
    async prepare({ location, times }) {
      const count = NARROW_ROWS * times;
      const make = (row: number): object => {
        const id = (row * 7919) % count;
        return { id, note: id >= count * 0.98 ? text200K(id) : "" };
      };
      await createTable(location, { schema: "id int, note string", data: rows(count, make), memoryBudget: 32 << 20 });
    },
    run: (table) => table.optimize({ sortBy: ["id"] }),
    expected: (times) => ({ true: NARROW_ROWS * times, "length(note) = 200000": NARROW_ROWS * times * 0.02 }),
  },
  "read-shared": {
    prepare: filled(SHARING_ROWS / 4, text3K(0)),
    async run(table) {
      for await (const _ of toArrow(table.scan({ where: "length(concat(note, id)) > 0" })));
    },
    expected: (times) => ({ true: (SHARING_ROWS / 4) * times }),
  },
};
