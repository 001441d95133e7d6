import { parseSchema } from "@varve/columnar";
import { defineTable } from "../src/index.ts";

let next = 0;
export const context = { newId: () => `id${next++}`, columnsIn: (sql) => [[sql.split(" ")[0]]] };
export const table = (ddl, properties = {}, partitionBy = []) =>
  defineTable({ schema: parseSchema(ddl), properties, partitionBy }, context).config;
export const add = (path, rest = {}) => ({
  path,
  partitionValues: new Map(),
  size: 1,
  modificationTime: 0,
  dataChange: true,
  ...rest,
});
export const vector = (id) => ({ storageType: "u", pathOrInlineDv: id, offset: 1, sizeInBytes: 34, cardinality: 1 });
export function failure(run) {
  try {
    run();
  } catch (error) {
    return error.kind ?? error.code ?? error;
  }
  return "none";
}
