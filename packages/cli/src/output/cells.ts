import {
  bytesAt,
  type Column,
  childColumn,
  childFields,
  columnToValues,
  type DataType,
  isValid,
  shortestFloat,
  sliceColumn,
  variantToJson,
} from "@varve/columnar";

type Cells = (string | null)[];

export function isNumeric({ kind }: DataType): boolean {
  return /^(u?int\d|float|decimal)|Interval$/.test(kind);
}

/** Types whose text is JSON in every format. */
function isComposite({ kind }: DataType): boolean {
  return kind === "list" || kind === "map" || kind === "struct" || kind === "variant" || kind === "interval";
}

function scalarText(column: Column): Cells {
  const isFloat32 = column.type.kind === "float32";
  return columnToValues(column, "json").map((value) => {
    if (value === null || typeof value === "string") return value;
    if (Object.is(value, -0)) return "-0.0";
    if (typeof value === "object") return JSON.stringify(value);
    return String(isFloat32 ? shortestFloat(value as number) : value);
  });
}

function eachPresent(column: Column, text: (row: number) => string): Cells {
  return Array.from({ length: column.length }, (_, row) => (isValid(column, row) ? text(row) : null));
}

/** JSON objects from the JSON text of their members. */
export function objectWriter(names: readonly string[], members: readonly Cells[]): (row: number) => string {
  const keys = names.map((name, index) => `${index === 0 ? "" : ","}${JSON.stringify(name)}:`);
  return (row) => {
    let text = "{";
    for (let index = 0; index < keys.length; index++) text += keys[index]! + (members[index]![row] ?? "null");
    return `${text}}`;
  };
}

/** Each value as JSON text, with every digit of longs and decimals. */
export function jsonCells(column: Column, quoteNumbers = false): Cells {
  const { type } = column;
  if (column.layout === "struct") {
    if (type.kind === "variant") {
      return eachPresent(column, (row) =>
        variantToJson(bytesAt(column.children[0]!, row), bytesAt(column.children[1]!, row)),
      );
    }
    const names = childFields(type).map(({ name }) => name);
    return eachPresent(
      column,
      objectWriter(
        names,
        names.map((_, index) => jsonCells(childColumn(column, index), quoteNumbers)),
      ),
    );
  }
  if (column.layout === "list") {
    const { offsets } = column;
    const base = offsets[0]!;
    const child = sliceColumn(column.child, base, offsets[column.length]!);
    const isObject = type.kind === "map" && type.key.type.kind === "string";
    let entries: string[];
    if (type.kind === "map" && child.layout === "struct") {
      const [keys, values] = child.children.map((part) => jsonCells(part, quoteNumbers)) as [Cells, Cells];
      entries = keys.map((key, at) => (isObject ? `${key}:${values[at]}` : `[${key},${values[at]}]`));
    } else {
      entries = jsonCells(child, quoteNumbers).map(String);
    }
    return eachPresent(column, (row) => {
      const joined = entries.slice(offsets[row]! - base, offsets[row + 1]! - base).join(",");
      return isObject ? `{${joined}}` : `[${joined}]`;
    });
  }
  const texts = scalarText(column);
  if (type.kind === "boolean" || type.kind === "interval") return texts;
  const isWide = /64$|decimal|dayTime/.test(type.kind) && type.kind !== "float64";
  if (isNumeric(type) && !(quoteNumbers && isWide))
    return texts.map((text) => (text && /[NI]/.test(text) ? `"${text}"` : text));
  return texts.map((text) => (text === null ? null : JSON.stringify(text)));
}

/** Each value as plain text. Binary is base64, and anything nested is JSON. */
export function textCells(column: Column): Cells {
  return isComposite(column.type) ? jsonCells(column) : scalarText(column);
}
