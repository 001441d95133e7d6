// Compiled against the built declarations, and never run. Each `@ts-expect-error` is a slip that must not compile.
import {
  type ConflictKind,
  createTable,
  type ErrorCode,
  hasCode,
  type Kernels,
  openSnapshot,
  sql,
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
