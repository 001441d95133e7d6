// Filters and computes on columns with Spark SQL.
import { batchFromRows, columnToValues, filterBatch, parseSchema } from "varve/columnar";
import { bindExpression, bindPredicate, evaluate, matchRows, sql } from "varve/expressions";

const schema = parseSchema("item string, price decimal(6,2)");
const batch = batchFromRows(
  [{ item: "tea", price: "3.10" }, { item: "cake", price: "4.25" }, { item: "water" }],
  schema,
);

const dear = filterBatch(batch, matchRows(bindPredicate(sql`price > ${3}`, schema), batch));
console.log(columnToValues(evaluate(bindExpression("concat(item, ': ', price * 1.2)", schema), dear)));
