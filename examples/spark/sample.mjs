// Makes a source table for the job: 3,000 readings in three files, a tenth of them missing.
import { createTable } from "varve";

const data = Array.from({ length: 3000 }, (_, id) => ({
  id,
  sensor: ["roof", "cellar", "garden"][id % 3],
  fahrenheit: id % 10 === 0 ? null : 32 + 9 * (id % 8),
}));

await createTable(process.argv[2], {
  schema: "id long, sensor string, fahrenheit double",
  partitionBy: ["sensor"],
  data,
});
