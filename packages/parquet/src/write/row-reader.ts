export { batchFromRows, inferSchema, parseSchema } from "@varve/columnar";
