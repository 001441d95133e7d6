import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { crc32, xxhash64 } from "@varve/base";
import { bytesOf, childFields, type DataType, encodeUtf8 } from "@varve/columnar";
import { type Datum, datumReader } from "../data.ts";
import { invalidArgument, mismatch, quoted, unsupported } from "../errors.ts";
import { type Definition, type Definitions, eager, type Node } from "../plan.ts";
import { BINARY, DOUBLE, INT, isOrderable, LONG, STRING } from "../sql-types.ts";
import { base64Of, readBase64 } from "../text.ts";
import { build, type Value } from "../vectors.ts";
import { simple } from "./define.ts";

const SEED = 42;

/** Java's two's complement, big-endian, in the fewest bytes. */
function shortestBytes(value: bigint): Uint8Array {
  const length = Math.floor((value < 0n ? ~value : value).toString(2).length / 8) + 1;
  return hexToBytes(
    BigInt.asUintN(8 * length, value)
      .toString(16)
      .padStart(2 * length, "0"),
  );
}

/** Calls `take` with the bytes that Spark hashes for each leaf of a value. */
function forEachLeaf(type: DataType, datum: Datum, take: (bytes: Uint8Array) => void): void {
  if (datum === null) return;
  if (Array.isArray(datum)) {
    const fields = childFields(type);
    for (const [at, item] of datum.entries()) forEachLeaf(fields[type.kind === "list" ? 0 : at]!.type, item, take);
  } else if (typeof datum === "string") take(encodeUtf8(datum));
  else if (datum instanceof Uint8Array) take(datum);
  else if (type.kind === "decimal" && type.precision > 18) take(shortestBytes(datum as bigint));
  else if (typeof datum === "bigint") take(bytesOf(BigInt64Array.of(datum)));
  else if (type.kind === "float64")
    take(bytesOf(Number.isNaN(datum) ? Int32Array.of(0, 0x7ff80000) : Float64Array.of(Number(datum) + 0)));
  else if (type.kind === "float32")
    take(bytesOf(Number.isNaN(datum) ? Int32Array.of(0x7fc00000) : Float32Array.of(Number(datum) + 0)));
  else take(bytesOf(Int32Array.of(Number(datum))));
}

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

/** Spark's Murmur3, which unlike the original takes each byte after the last whole word as a signed word. */
function murmur3(bytes: Uint8Array, seed: number): number {
  let hash = seed;
  for (let at = 0; at < bytes.length; ) {
    const isWhole = at + 4 <= bytes.length - (bytes.length % 4);
    const word = isWhole
      ? bytes[at++]! | (bytes[at++]! << 8) | (bytes[at++]! << 16) | (bytes[at++]! << 24)
      : (bytes[at++]! << 24) >> 24;
    hash ^= Math.imul(rotate(Math.imul(word, 0xcc9e2d51), 15), 0x1b873593);
    hash = (Math.imul(rotate(hash, 13), 5) + 0xe6546b64) | 0;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** Each leaf's hash seeds the next. `state` holds it, low word first. */
function chained(name: string, type: DataType, take: (bytes: Uint8Array, state: Int32Array) => void): Definition {
  const bind = (args: Node[]): Node => {
    if (!args.every((arg) => isOrderable(arg.type))) throw mismatch(name, args);
    return eager(name, type, args, (columns, rows) => {
      const [readers, long] = [columns.map(datumReader), new BigInt64Array(1)];
      const state = new Int32Array(long.buffer);
      return build(type, rows, (row) => {
        state.set([SEED, 0]);
        for (const [at, read] of readers.entries())
          forEachLeaf(args[at]!.type, read(row), (bytes) => take(bytes, state));
        return type === INT ? state[0]! : long[0]!;
      });
    });
  };
  return [1, Infinity, bind];
}

function sha2(bytes: Uint8Array, bits: number): string | null {
  const digest =
    bits === 224
      ? sha224
      : bits === 256 || bits === 0
        ? sha256
        : bits === 384
          ? sha384
          : bits === 512
            ? sha512
            : undefined;
  return digest ? bytesToHex(digest(bytes)) : null;
}

function unbase64(text: string): Uint8Array {
  const bytes = readBase64(text.replace(/[^A-Za-z0-9+/=]/g, ""));
  if (bytes === undefined) throw invalidArgument("unbase64", `${quoted(text)} is not base64`);
  return bytes;
}

function random(name: string, type: DataType, draw: () => Value): Definition {
  const bind = (args: Node[]): Node => {
    if (args.length > 0)
      throw unsupported(`${name} with a seed`, "Spark's values for it depend on how it splits the work.");
    return { name, type, args, isRandom: true, run: ({ length }, live) => build(type, { length, live }, draw) };
  };
  return [0, 1, bind];
}

const hexDigest = (name: string, digest: (bytes: Uint8Array) => Uint8Array): Definitions =>
  simple(name, [BINARY], STRING, (bytes: Uint8Array) => bytesToHex(digest(bytes)));

export const HASH_FUNCTIONS: Definitions = {
  ...hexDigest("md5", md5),
  ...hexDigest("sha1", sha1),
  ...hexDigest("sha", sha1),
  ...simple("sha2", [BINARY, INT], STRING, sha2),
  ...simple("crc32", [BINARY], LONG, (bytes: Uint8Array) => BigInt(crc32(bytes))),
  // Spark breaks the lines, as MIME does.
  ...simple("base64", [BINARY], STRING, (bytes: Uint8Array) => base64Of(bytes).replace(/.{76}(?=.)/g, "$&\r\n")),
  ...simple("unbase64", [STRING], BINARY, unbase64),
  hash: chained("hash", INT, (bytes, state) => state.fill(murmur3(bytes, state[0]!))),
  xxhash64: chained("xxhash64", LONG, (bytes, state) => xxhash64(bytes, 0, bytes.length, state, 0, state[1], state[0])),
  uuid: random("uuid", STRING, () => crypto.randomUUID()),
  rand: random("rand", DOUBLE, Math.random),
  random: random("random", DOUBLE, Math.random),
};
