import { hasCode } from "@varve/base";
import { type DataType, isNested, listOf, mapChildFields, parseSchema, parseType, structOf } from "@varve/columnar";
import { coerce } from "../coerce.ts";
import { onData } from "../data.ts";
import { mismatch, unsupported } from "../errors.ts";
import { type Context, type Definitions, type Node, scalar } from "../plan.ts";
import { type Json, type Leniency, printJson, readJson } from "../semi-structured/json-text.ts";
import { jsonConverter, jsonPrinter } from "../semi-structured/json-values.ts";
import { INT, STRING } from "../sql-types.ts";
import { constantText, lastCompiled, simple } from "./define.ts";

const AS_IN_HIVE: Leniency = { singleQuotes: true, controlCharacters: true };
const EVERY = Symbol("every");
const STEP = /\s*(?:\.\s*([^.[]+)|\['\s*([^'?]+)'\]|\[\s*(\d+|\*)\s*\])/gy;

type Step = string | number | typeof EVERY;

function parsePath(path: string): Step[] | undefined {
  const steps = [...path.slice(1).matchAll(STEP)];
  if (`$${steps.map(([text]) => text).join("")}` !== path) return undefined;
  return steps.map(([, plain, quoted, index]) => {
    if ((plain ?? quoted) === "*") throw unsupported("a wildcard for the keys of a JSON object");
    return plain ?? quoted ?? (index === "*" ? EVERY : Number(index));
  });
}

/** What a path with no `[*]` leads to. A key that holds null leads nowhere. */
function follow(json: Json, [step, ...rest]: readonly Step[]): Json | undefined {
  if (step === undefined) return json;
  if (typeof step !== "string")
    return json.kind === "array" && json.items[step as number] ? follow(json.items[step as number]!, rest) : undefined;
  if (json.kind !== "object") return undefined;
  const candidates = json.members.filter(([name, value]) => name === step && value.kind !== "null");
  return candidates.map(([, value]) => follow(value, rest)).find(Boolean);
}

function getObject(text: string, steps: readonly Step[] | undefined): string | null {
  const every = steps?.indexOf(EVERY) ?? -1;
  if (every !== (steps?.lastIndexOf(EVERY) ?? -1)) throw unsupported("a JSON path with more than one [*]");
  const json = steps && readJson(text, AS_IN_HIVE);
  const found = json && follow(json, every < 0 ? steps : steps.slice(0, every));
  if (every < 0) return found ? (found.kind === "string" ? found.text : printJson(found)) : null;
  const items =
    found?.kind === "array" ? found.items.flatMap((item) => follow(item, steps!.slice(every + 1)) ?? []) : [];
  // A lone match loses its brackets, unless an index leads straight to the [*].
  const isBare = items.length === 1 && typeof steps![every - 1] !== "number";
  return items.length === 0 ? null : printJson(isBare ? items[0]! : { kind: "array", items });
}

function getJsonObject(nodes: Node[], context: Context): Node {
  const stepsOf = lastCompiled(parsePath);
  const args = nodes.map((node) => coerce("get_json_object", node, STRING, context));
  return scalar("get_json_object", STRING, args, (text: string, path: string) => getObject(text, stepsOf(path)));
}

function typeInText(text: string): DataType {
  const loosen = (type: DataType): DataType =>
    type.kind === "variant"
      ? type
      : mapChildFields(type, (child) => ({
          name: child.name,
          type: loosen(child.type),
          nullable: child.nullable || type.kind !== "map",
        }));
  try {
    return loosen(parseType(text));
  } catch (error) {
    if (!hasCode(error, "INVALID_SCHEMA", "SYNTAX_ERROR")) throw error;
    return loosen(structOf(parseSchema(text).fields));
  }
}

function fromJson([text, schema, options]: Node[], context: Context): Node {
  if (options) throw unsupported("from_json with options");
  const type = typeInText(constantText("from_json", schema!, context) ?? "");
  if (!isNested(type)) throw mismatch("from_json", [{ type }]);
  const convert = jsonConverter(type, context);
  return onData("from_json", type, [coerce("from_json", text!, STRING, context)], (source: string) => {
    if (/^[ \t\r\n]*$/.test(source)) return null;
    const json = readJson(source, { singleQuotes: true, nonFinite: true });
    const isLoneRow = json?.kind === "object" && type.kind === "list" && type.element.type.kind === "struct";
    const value = json && convert(isLoneRow ? { kind: "array", items: [json] } : json);
    return value ?? (type.kind === "struct" ? type.fields.map(() => null) : null);
  });
}

function toJson([value, options]: Node[], { zone }: Context): Node {
  if (options) throw unsupported("to_json with options");
  if (!isNested(value!.type)) throw mismatch("to_json", [value!]);
  return onData("to_json", STRING, [value!], jsonPrinter(value!.type, zone));
}

function arrayLength(text: string): number | null {
  const json = readJson(text, AS_IN_HIVE);
  return json?.kind === "array" ? json.items.length : null;
}

function objectKeys([text]: Node[], context: Context): Node {
  return onData(
    "json_object_keys",
    listOf(STRING),
    [coerce("json_object_keys", text!, STRING, context)],
    (source: string) => {
      const json = readJson(source, AS_IN_HIVE);
      return json?.kind === "object" ? json.members.map(([name]) => name) : null;
    },
  );
}

export const JSON_FUNCTIONS: Definitions = {
  get_json_object: [2, 2, getJsonObject],
  from_json: [2, 3, fromJson],
  to_json: [1, 2, toJson],
  ...simple("json_array_length", [STRING], INT, arrayLength),
  json_object_keys: [1, 1, objectKeys],
};
