// Compiled against the built declarations, and never run. Each `@ts-expect-error` is a slip that must not compile.
import {
  type ConflictKind,
  createTable,
  type ErrorCode,
  hasCode,
  type InputOf,
  type Kernels,
  openSnapshot,
  openTable,
  type Row,
  type RowOf,
  type Snapshot,
  sql,
  type Table,
  VarveError,
} from "varve";
import { loadNative } from "varve/native";
import { writeParquet } from "varve/parquet";
import { openSession } from "varve/sql";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(proof: Same<Actual, Expected>): void };
declare const error: unknown;

if (hasCode(error, "COMMIT_CONFLICT")) {
  typeOf(error.kind).is<ConflictKind>(true);
  typeOf(error.version).is<number | undefined>(true);
}
if (hasCode(error, "RETENTION_TOO_SHORT", "TABLE_EXISTS")) {
  if (error.code === "TABLE_EXISTS") typeOf(error.location).is<string>(true);
  else typeOf(error.required).is<number>(true);
}
if (error instanceof VarveError) error.code satisfies ErrorCode;
// @ts-expect-error
hasCode(error, "COMMIT_CONFLIKT");
// @ts-expect-error
new VarveError("TABLE_EXISTS", "It needs its location.");

const { kernels } = loadNative();
typeOf(kernels).is<Kernels | undefined>(true);
const table = await createTable("./t", { schema: "id long", kernels });
openSession({ kernels });
await writeParquet([{ id: 1n }], { kernels, compression: "zstd", compressionLevel: 3 });
// @ts-expect-error
await writeParquet([{ id: 1n }], { codec: "zstd" });
// @ts-expect-error
await createTable("./t", { kernels: loadNative() });

typeOf(await table.scan<{ id: bigint }>().toArray()).is<{ id: bigint }[]>(true);
typeOf((await table.append([{ id: 1n }], { compression: "zstd", compressionLevel: 3 })).metrics.numOutputRows).is<
  number | undefined
>(true);
typeOf((await openSnapshot("./t", { version: 1 })).version).is<number>(true);
await table.update({ values: { id: 2n }, where: sql`id = ${1n}` });
table.changes({ from: 0, onProgress: ({ rows }) => typeOf(rows).is<number>(true) });
// @ts-expect-error
await table.delete({});
// @ts-expect-error
await table.append([], { compression: "lzo" });
// @ts-expect-error
table.scan({ colums: ["id"] });

const COLUMNS = `id long not null, City STRING comment 'a, b', \`odd name\` decimal(8, 2), at timestamp, score double,
  tags array<varchar>, sizes map<string, int>, user struct<id: bigint NOT NULL, seen array<date>>, extra variant`;
const orders = await createTable("t", { schema: "id long not null, city string" });
typeOf(await orders.scan().toArray()).is<{ id: bigint; city: string | null }[]>(true);
typeOf(await orders.scan({ columns: ["city"] }).toArray()).is<{ city: string | null }[]>(true);
typeOf((await (await orders.snapshot()).scan({ convert: "json", limit: 1 }).page()).rows).is<
  { id: string; city: string | null }[]
>(true);
typeOf(await orders.scan({ columns: ["added_later"] }).toArray()).is<Row[]>(true);
typeOf(await orders.scan<{ mine: 1 }>({ columns: ["id"] }).toArray()).is<{ mine: 1 }[]>(true);
typeOf(await (await openTable("t")).scan().toArray()).is<Row[]>(true);
typeOf(await (await openTable("t", { schema: String(1) })).scan().toArray()).is<Row[]>(true);
typeOf(await (await openTable("t", { schema: COLUMNS })).scan({ convert: "loose" }).toArray()).is<
  {
    id: number;
    City: string | null;
    "odd name": number | null;
    at: Date | null;
    score: number | null;
    tags: (string | null)[] | null;
    sizes: Map<string, number | null> | null;
    user: { id: number; seen: (string | null)[] | null } | null;
    extra: unknown;
  }[]
>(true);
typeOf({} as RowOf<"id long -- not null">).is<Row>(true);

orders satisfies Table;
(await orders.snapshot()) satisfies Snapshot;
await orders.append([{ id: 1 }, { id: 2n, city: null }, { id: "3", later: true }]);
await orders.append(orders.scan());
await orders.append([] as Row[]);
await orders.append([] as object[]);
await orders.append(JSON.parse("[]"));
await orders.append([[{ id: 1 }]]);
await orders.append([{ id: 1, city: 5 }], { overflowColumn: "rest" });
await orders.writer().write({ id: 1 } satisfies InputOf<"id long not null">, { offset: 1 });
await orders.writer({ format: "debezium", key: "id" }).write(new Uint8Array());
await (await createTable("t", { schema: "n long not null, a int", columns: { n: { identity: {} } } })).append([
  { a: 1 },
]);
// @ts-expect-error
await orders.append([{ id: 1, city: 5 }]);
// @ts-expect-error
await orders.append([{ city: "Oslo" }]);
// @ts-expect-error
await orders.overwrite([{ id: null }]);
// @ts-expect-error
await orders.writer().write({ id: 1, cty: "Oslo" });
// @ts-expect-error
orders.scan({ colums: ["id"] });
