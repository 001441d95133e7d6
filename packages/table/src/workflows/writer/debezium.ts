// Debezium's change events, in the JSON of Kafka Connect, with or without their schemas.
import { hasCode, VarveError } from "@varve/base";
import {
  type DataType,
  decodeUtf8,
  type Field,
  findField,
  formatDate,
  formatDecimal,
  formatTimestamp,
  isRecord,
  JsonNumber,
  parseJson,
  type Schema,
  type TimeUnit,
} from "@varve/columnar";

/** The schema that Kafka Connect sends beside a value. */
interface ConnectSchema {
  readonly type?: string;
  readonly name?: string;
  readonly field?: string;
  readonly fields?: readonly ConnectSchema[];
  readonly items?: ConnectSchema;
  readonly parameters?: { readonly scale?: string };
}

export interface Change {
  /** The row as it was, as far as the event says, and as it is. `after` is undefined for a delete. */
  readonly before: unknown;
  readonly after: unknown;
}

const TIMESTAMP_UNITS = new Map<unknown, TimeUnit>([
  ["org.apache.kafka.connect.data.Timestamp", "milli"],
  ["io.debezium.time.Timestamp", "milli"],
  ["io.debezium.time.MicroTimestamp", "micro"],
  ["io.debezium.time.NanoTimestamp", "nano"],
]);
const DATES = ["org.apache.kafka.connect.data.Date", "io.debezium.time.Date"];
/** What Postgres's connector sends for a long value that an update left alone. */
const UNAVAILABLE = "__debezium_unavailable_value";
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}[A-Za-z\d+/=]{2})$/;

function badEvent(reason: string): VarveError {
  return new VarveError("INVALID_VALUE", reason, { reason });
}

function fromBase64(text: unknown): Uint8Array {
  try {
    return Uint8Array.from(atob(text as string), (character) => character.charCodeAt(0));
  } catch {
    throw badEvent("The event has bytes that are not base64.");
  }
}

function decimalOf(text: unknown, scale: unknown): string {
  const bytes = fromBase64(text);
  if (!Number.isInteger(Number(scale))) throw badEvent("The event has a decimal with no scale.");
  const unscaled = BigInt.asIntN(
    bytes.length * 8,
    bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n),
  );
  return Number(scale) < 0 ? String(unscaled * 10n ** BigInt(-Number(scale))) : formatDecimal(unscaled, Number(scale));
}

function wholeOf(value: unknown): bigint | undefined {
  const isNumber = typeof value === "number" || typeof value === "bigint" || value instanceof JsonNumber;
  return isNumber && /^-?\d+$/.test(String(value)) ? BigInt(String(value)) : undefined;
}

/** A value as a row gives it. `type` is that of its column, if the table has one. */
function decode(value: unknown, stated: ConnectSchema | undefined, type: DataType | undefined): unknown {
  if (value === null || value === undefined) return value;
  if (value === UNAVAILABLE || value === btoa(UNAVAILABLE))
    throw badEvent("The event lacks a value that did not change. Set REPLICA IDENTITY FULL on the source table.");
  const whole = wholeOf(value);
  const unit = TIMESTAMP_UNITS.get(stated?.name);
  if (whole !== undefined && unit) return formatTimestamp(whole, unit, false);
  if (whole !== undefined && type?.kind === "timestamp")
    throw badEvent(
      "The event has a time as a number, and no schema to say its unit. Turn on the converter's schemas.enable.",
    );
  if (whole !== undefined && (type?.kind === "date" || DATES.includes(stated?.name ?? "")))
    return formatDate(Number(whole));
  if (whole !== undefined && type === undefined && stated?.type?.startsWith("int")) return whole;
  if (stated?.name === "org.apache.kafka.connect.data.Decimal")
    return typeof value === "string" ? decimalOf(value, stated.parameters?.scale) : value;
  // Even "1234" may be base64, which is how Debezium sends decimals by default.
  if (stated === undefined && type?.kind === "decimal" && typeof value === "string" && BASE64.test(value))
    throw badEvent(
      "The event has a decimal that may be base64, and no schema to say so. Turn on the converter's schemas.enable.",
    );
  if (
    isRecord(value) &&
    (stated?.name === "io.debezium.data.VariableScaleDecimal" || type?.kind === "decimal") &&
    "scale" in value
  )
    return decimalOf(value.value, value.scale);
  if (typeof value === "string" && (stated?.type === "bytes" || type?.kind === "binary")) return fromBase64(value);
  if (typeof value === "string" && stated?.name === "io.debezium.data.Json" && type?.kind === "variant")
    return parseJson(value);
  if (Array.isArray(value))
    return value.map((item) => decode(item, stated?.items, type?.kind === "list" ? type.element.type : undefined));
  if (!isRecord(value) || value instanceof JsonNumber || (type !== undefined && type.kind !== "struct")) return value;
  return decodeRow(value, stated, type?.fields ?? []);
}

function decodeRow(row: Record<string, unknown>, stated: ConnectSchema | undefined, fields: readonly Field[]): unknown {
  return Object.fromEntries(
    Object.entries(row).map(([name, value]) => {
      const part = stated?.fields?.find(({ field }) => field === name);
      return [name, decode(value, part, fields[findField(fields, name)]?.type)];
    }),
  );
}

function parsed(event: unknown): unknown {
  try {
    const text = event instanceof Uint8Array ? decodeUtf8(event) : event;
    return typeof text === "string" ? parseJson(text) : text;
  } catch (error) {
    throw hasCode(error, "CORRUPT_DATA") ? badEvent(`The event cannot be read. ${error.message}`) : error;
  }
}

/** Undefined for an event that changes no row, such as the tombstone after a delete. */
export function readChange(event: unknown, { fields }: Schema, key: readonly string[]): Change | undefined {
  const message = parsed(event);
  const isWrapped = isRecord(message) && "payload" in message;
  const payload = isWrapped ? message.payload : message;
  if (payload === null) return undefined;
  if (!isRecord(payload)) throw badEvent("A Debezium event is an object, or its JSON.");
  const { op, before, after } = payload;
  if (op === "m") return undefined;
  if (op === "t") throw badEvent("The source table was truncated. Delete this table's rows to match.");
  const row = op === "d" ? before : after;
  if (!["c", "r", "u", "d"].includes(op as string) || !isRecord(row))
    throw badEvent(
      "A Debezium event has an op of c, r or u and its row in after, or an op of d and its row in before.",
    );
  const statedOf = (part: string): ConnectSchema | undefined =>
    isWrapped ? (message.schema as ConnectSchema | null)?.fields?.find(({ field }) => field === part) : undefined;
  // Of the old row only the key counts, and a connector may fill the rest with anything.
  const isKey = ([name]: [string, unknown]): boolean => key.includes(fields[findField(fields, name)]?.name ?? "");
  const oldKey = isRecord(before) ? Object.fromEntries(Object.entries(before).filter(isKey)) : undefined;
  return {
    before: oldKey && decodeRow(oldKey, statedOf("before"), fields),
    after: op === "d" ? undefined : decodeRow(row, statedOf("after"), fields),
  };
}
