import { VarveError } from "@varve/base";
import {
  childFields,
  type DataType,
  type Field,
  findField,
  formatPath,
  formatType,
  isNested,
  type Schema,
  sameType,
} from "@varve/columnar";

function typeDifferences(stated: DataType, found: DataType, path: readonly string[]): string[] {
  if (stated.kind !== found.kind || !isNested(stated))
    return sameType(stated, found) ? [] : [`${formatPath(path)} is ${formatType(found)}, not ${formatType(stated)}`];
  const [own, theirs] = [childFields(stated), childFields(found)];
  if (stated.kind === "struct") return differences(own, theirs, path);
  return own.flatMap(({ name, type }, index) => typeDifferences(type, theirs[index]!.type, [...path, name]));
}

function differences(stated: readonly Field[], found: readonly Field[], parent: readonly string[]): string[] {
  const missed = stated.flatMap(({ name, type, nullable }) => {
    const [path, other] = [[...parent, name], found[findField(found, name)]];
    if (other === undefined) return `${formatPath(path)} is missing`;
    return [
      ...(other.name === name ? [] : [`${formatPath(path)} is spelled ${other.name}`]),
      ...(other.nullable && !nullable ? [`${formatPath(path)} may be null`] : []),
      ...typeDifferences(type, other.type, path),
    ];
  });
  const unstated = found.filter(({ name, nullable }) => !nullable && findField(stated, name) < 0);
  return [...missed, ...unstated.map(({ name }) => `${formatPath([...parent, name])} is NOT NULL, and is left out`)];
}

/** Refuses a table whose rows would not have the stated type. It may have more columns, as long as they may be null. */
export function checkSchema(stated: Schema, found: Schema, location: string): void {
  const all = differences(stated.fields, found.fields, []);
  if (all.length === 0) return;
  const message = `The table at ${location} does not have the schema given: ${all.join("; ")}.`;
  throw new VarveError("SCHEMA_MISMATCH", message, { differences: all });
}
