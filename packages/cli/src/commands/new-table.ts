import { childFields, type Field } from "@varve/columnar";
import type { Pair } from "../flag-values.ts";
import type { Terminal } from "../output/terminal.ts";

const COLUMN_MAPPING = "delta.columnMapping.mode";

function needsMapping(fields: readonly Field[]): Field | undefined {
  for (const field of fields) {
    const found = /[ ,;{}()\n\t=]/.test(field.name) ? field : needsMapping(childFields(field.type));
    if (found) return found;
  }
  return undefined;
}

/** The properties of a new table: those given, and column mapping if a name needs it. */
export function propertiesFor(
  terminal: Terminal,
  fields: readonly Field[],
  given: readonly Pair[] | undefined,
): Map<string, string> {
  const properties = new Map(given);
  const unusual = needsMapping(fields);
  if (unusual && !properties.has(COLUMN_MAPPING)) {
    properties.set(COLUMN_MAPPING, "name");
    terminal.notice(
      `The name ${JSON.stringify(unusual.name)} needs column mapping, so the table has it. Some older readers cannot open such a table.`,
    );
  }
  return properties;
}
