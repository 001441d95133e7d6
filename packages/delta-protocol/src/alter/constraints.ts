import { VarveError } from "@varve/base";
import { CONSTRAINT_PREFIX } from "../config/column-rules.ts";
import type { TableConfig } from "../config/table-config.ts";
import { invalidProperty } from "../errors.ts";
import { unsetProperties } from "./properties.ts";
import { revise } from "./revise.ts";

function constraintKey(config: TableConfig, name: string): string | undefined {
  const wanted = `${CONSTRAINT_PREFIX}${name}`.toLowerCase();
  return [...config.metaData.configuration.keys()].find((key) => key.toLowerCase() === wanted);
}

/** The caller must first check that every row of the table satisfies the expression. */
export function addConstraint(config: TableConfig, name: string, expression: string): TableConfig {
  const key = `${CONSTRAINT_PREFIX}${name.toLowerCase()}`;
  if (name === "" || expression.trim() === "" || name.toLowerCase() === "__char_varchar_string_length_check__") {
    throw invalidProperty(key, "needs a name of its own and an expression");
  }
  if (constraintKey(config, name) !== undefined) {
    throw new VarveError("ALREADY_EXISTS", `The constraint "${name}" exists. Drop it first, or choose another name.`, {
      constraint: name,
    });
  }
  const { configuration } = revise(config, {}).metaData;
  return revise(config, { configuration: new Map(configuration).set(key, expression) });
}

export function dropConstraint(
  config: TableConfig,
  name: string,
  options: { readonly ifExists?: boolean | undefined } = {},
): TableConfig {
  const key = constraintKey(config, name);
  if (key !== undefined) return unsetProperties(config, [key]);
  if (options.ifExists) return config;
  const names = config.constraints.map((constraint) => constraint.name).join(", ") || "none";
  throw new VarveError("NOT_FOUND", `The table has no constraint "${name}". Its constraints are: ${names}.`, {
    constraint: name,
  });
}
