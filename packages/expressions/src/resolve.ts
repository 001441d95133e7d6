import { VarveError } from "@varve/base";
import { type ColumnPath, type Field, findField, formatPath, type Schema, unknownColumn } from "@varve/columnar";
import { call, type Expression, replaceColumns } from "./expression.ts";

/** Functions that Spark calls without parentheses, unless a column has the name. */
const BARE_FUNCTIONS = ["current_date", "current_timestamp"];

function fieldsOf({ type }: Field): readonly Field[] | undefined {
  const inner = type.kind === "list" ? type.element.type : type;
  return inner.kind === "struct" ? inner.fields : undefined;
}

/** The path in the schema's spelling. Past the last struct it is left as written, since a map key is data. */
function respell(fields: readonly Field[], path: ColumnPath): ColumnPath {
  const spelt = [...path];
  let candidates: readonly Field[] | undefined = fields;
  for (let depth = 0; candidates && depth < path.length; depth++) {
    const found: Field | undefined = candidates[findField(candidates, path[depth]!)];
    if (!found) throw unknownColumn(path.slice(0, depth + 1), candidates);
    spelt[depth] = found.name;
    candidates = fieldsOf(found);
  }
  return spelt;
}

/** Gives every column its full path from the top of the schema. */
export function resolveColumns(expression: Expression, schema: Schema, scopeNames: readonly string[]): Expression {
  const scopes = scopeNames.map((name) => {
    const scope = schema.fields[findField(schema.fields, name)];
    if (scope?.type.kind === "struct") return { name: scope.name, fields: scope.type.fields };
    throw new VarveError("INVALID_OPTION", `The scope "${name}" is not a struct field of the schema.`, {
      option: "scopes",
      scope: name,
    });
  });
  const has = (fields: readonly Field[], name: string): boolean => findField(fields, name) >= 0;
  return replaceColumns(expression, (path) => {
    const [first, second] = path as [string, string?];
    const top = schema.fields[findField(schema.fields, first)];
    const named = scopes.find((scope) => scope.name === top?.name);
    const isQualified = named && second !== undefined && has(named.fields, second);
    const owners = isQualified ? [] : scopes.filter((scope) => has(scope.fields, first));
    if (owners.length + Number(Boolean(top && !named)) > 1) {
      const choices = owners.map((owner) => formatPath([owner.name, first])).join(" or ");
      throw new VarveError("AMBIGUOUS_COLUMN", `The column "${first}" is ambiguous. Write ${choices}.`, {
        column: first,
      });
    }
    const [owner] = owners;
    if (owner) return { kind: "column", path: respell(schema.fields, [owner.name, ...path]) };
    if (top && !(named && second === undefined)) return { kind: "column", path: respell(schema.fields, path) };
    if (path.length === 1 && BARE_FUNCTIONS.includes(first.toLowerCase())) return call(first.toLowerCase());
    throw unknownColumn([first], scopes.length > 0 ? scopes.flatMap((scope) => scope.fields) : schema.fields);
  });
}
