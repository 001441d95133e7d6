import { i32, struct, type ThriftType } from "../thrift/types.ts";
import { EMPTY, type Empty } from "./schema.ts";

export interface BloomAlgorithm {
  readonly BLOCK?: Empty | undefined;
}

const BLOOM_ALGORITHM: ThriftType<BloomAlgorithm> = struct<BloomAlgorithm>("BloomAlgorithm", {
  BLOCK: [1, EMPTY],
});

export interface BloomHash {
  readonly XXHASH?: Empty | undefined;
}

const BLOOM_HASH: ThriftType<BloomHash> = struct<BloomHash>("BloomHash", {
  XXHASH: [1, EMPTY],
});

export interface BloomCompression {
  readonly UNCOMPRESSED?: Empty | undefined;
}

const BLOOM_COMPRESSION: ThriftType<BloomCompression> = struct<BloomCompression>("BloomCompression", {
  UNCOMPRESSED: [1, EMPTY],
});

export interface BloomFilterHeader {
  readonly numBytes: number;
  readonly algorithm: BloomAlgorithm;
  readonly hash: BloomHash;
  readonly compression: BloomCompression;
}

export const BLOOM_FILTER_HEADER: ThriftType<BloomFilterHeader> = struct<BloomFilterHeader>("BloomFilterHeader", {
  numBytes: [1, i32, "required"],
  algorithm: [2, BLOOM_ALGORITHM, "required"],
  hash: [3, BLOOM_HASH, "required"],
  compression: [4, BLOOM_COMPRESSION, "required"],
});
