import type { ListOptions, Store } from "../store.ts";
import { fails, same, sameBytes, sample } from "./checks.ts";

export interface ContractTarget {
  readonly store: Store;
  /** An empty folder for this case alone, with no trailing slash. */
  readonly key: string;
  /** For a read-only store: another that writes the same keys. */
  readonly writer?: Store;
}

export interface ContractCase {
  readonly name: string;
  /** Throws if the store breaks the rule. */
  run(target: ContractTarget): Promise<void>;
}

type Check = (store: Store, at: (name: string) => string, writer: Store) => Promise<void>;

const ODD_NAMES = [
  "city=São Paulo/50% #1?.parquet",
  "!'()*+,;=&@$:~ [x]",
  "%2E%2E/%2F",
  '<a>&amp;"b"',
  "\u{1F600}",
  "\uFEFFmark",
  "..dots",
];

/** The names under a folder, sorted. */
async function namesIn(store: Store, folder: string, options?: ListOptions): Promise<string[]> {
  if (!store.list) throw new Error("The store cannot list.");
  const names: string[] = [];
  for await (const page of store.list(folder, options)) names.push(...page.map(({ key }) => key.slice(folder.length)));
  return names.sort();
}

const READING: Readonly<Record<string, Check>> = {
  async "reads back what was written, empty or not"(store, at, writer) {
    for (const size of [0, 1, 200_000]) {
      await writer.put(at(`a/${size}`), sample(size + 3).subarray(3));
      sameBytes(await store.get(at(`a/${size}`)), sample(size + 3).subarray(3), "the object");
      const info = await store.head(at(`a/${size}`));
      same([info?.key, info?.size, Number.isInteger(info?.modifiedAt)], [at(`a/${size}`), size, true], "head");
    }
  },
  async "finds no object at a missing key or at a folder"(store, at, writer) {
    await writer.put(at("folder/file"), sample(1));
    for (const key of [at("missing"), at("folder"), at("folder/file/below")]) {
      same(await store.head(key), undefined, `head of ${key}`);
      await fails(() => store.get(key), "NOT_FOUND", `get of ${key}`);
      await fails(() => store.getRange(key, 0, 1), "NOT_FOUND", `getRange of ${key}`);
    }
  },
  async "gives exactly the range asked for, or an error"(store, at, writer) {
    const bytes = sample(200_000);
    await writer.put(at("r"), bytes);
    for (const [offset, length] of [
      [0, 1],
      [0, 200_000],
      [199_999, 1],
      [70_001, 99_999],
      [5, 0],
    ] as const) {
      sameBytes(await store.getRange(at("r"), offset, length), bytes.subarray(offset, offset + length), "the range");
    }
    for (const [offset, length] of [
      [199_999, 2],
      [200_000, 1],
      [0, 200_001],
      [200_001, 0],
    ] as const) {
      await fails(() => store.getRange(at("r"), offset, length), "OUT_OF_RANGE", `${length} bytes at ${offset}`);
    }
    await fails(() => store.getRange(at("r"), -1, 1), "INVALID_VALUE", "a negative offset");
  },
  async "reads keys that a URL would change"(store, at, writer) {
    for (const [index, name] of ODD_NAMES.entries()) await writer.put(at(name), sample(9, index));
    for (const [index, name] of ODD_NAMES.entries()) sameBytes(await store.get(at(name)), sample(9, index), name);
    for (const key of [at("a/../b"), at("./b"), `/${at("b")}`, at(""), at("\ud800")]) {
      await fails(() => store.get(key), "INVALID_KEY", `get of ${key}`);
    }
  },
  async "throws the reason of an aborted read"(store, at) {
    const reason = new Error("stopped");
    const options = { signal: AbortSignal.abort(reason) };
    await fails(() => store.get(at("a"), options), reason, "get");
    await fails(() => store.getRange(at("a"), 0, 1, options), reason, "getRange");
    await fails(() => store.head(at("a"), options), reason, "head");
  },
};

const WRITING: Readonly<Record<string, Check>> = {
  async "replaces with put, and never with putIfAbsent"(store, at) {
    same(await store.putIfAbsent(at("k"), sample(5, 1)), true, "the first putIfAbsent");
    same(await store.putIfAbsent(at("k"), sample(6, 2)), false, "the second putIfAbsent");
    sameBytes(await store.get(at("k")), sample(5, 1), "the object");
    await store.put(at("k"), sample(3, 3));
    sameBytes(await store.get(at("k")), sample(3, 3), "the replaced object");
    same(await namesIn(store, at("")), ["k"], "the folder");
  },
  async "lets exactly one of many racing writers create a key"(store, at) {
    const won = await Promise.all(Array.from({ length: 16 }, (_, i) => store.putIfAbsent(at("k"), sample(99, i))));
    same(won.filter(Boolean).length, 1, "the number of winners");
    sameBytes(await store.get(at("k")), sample(99, won.indexOf(true)), "the winner's object");
  },
  async "lists a folder deeply, shallowly and after a key"(store, at) {
    const names = ["d/1", "d/2", "d/2-x", "d/2x/a", "d/2x/b", "d/3"];
    for (const name of [...names, "d2", "c/1"]) await store.put(at(name), sample(4));
    same(await namesIn(store, at("d/")), ["1", "2", "2-x", "2x/a", "2x/b", "3"], "the deep listing");
    same(await namesIn(store, at("d/"), { shallow: true }), ["1", "2", "2-x", "3"], "the shallow listing");
    same(await namesIn(store, at("none/")), [], "a missing folder");
    for (const after of ["c", "d/2", "d/2x/a", "d/3", "e"]) {
      const expected = names.filter((name) => name > after).map((name) => name.slice(2));
      same(await namesIn(store, at("d/"), { after: at(after) }), expected, `the listing after ${after}`);
    }
  },
  async "lists and deletes over 1,000 objects"(store, at) {
    const names = Array.from({ length: 1010 }, (_, i) => String(i).padStart(5, "0"));
    await Promise.all(names.map((name) => store.put(at(name), sample(1))));
    same(await namesIn(store, at("")), names, "the listing");
    await store.delete([...names.slice(1), "missing"].map(at));
    same(await namesIn(store, at("")), names.slice(0, 1), "what is left");
  },
  async "lists and deletes keys that a URL or XML would change"(store, at) {
    for (const name of ODD_NAMES) same(await store.putIfAbsent(at(name), sample(1)), true, `creating ${name}`);
    same(await namesIn(store, at("")), ODD_NAMES.toSorted(), "the listing");
    same(await namesIn(store, at("city=São Paulo/")), ["50% #1?.parquet"], "the listing of an odd folder");
    await store.delete([at("missing")]);
    await store.delete(ODD_NAMES.map(at));
    same(await namesIn(store, at("")), [], "what is left");
  },
  async "shows an upload whole, and only once it is finished"(store, at) {
    for (const size of [0, 10, 17 << 20]) {
      const bytes = sample(size);
      const upload = store.upload(at(`u${size}`));
      for (let start = 0; start < size; start += 700_001) await upload.write(bytes.subarray(start, start + 700_001));
      same(await store.head(at(`u${size}`)), undefined, "an unfinished upload");
      await upload.finish();
      await upload.abort();
      sameBytes(await store.get(at(`u${size}`)), bytes, "the upload");
    }
  },
  async "stores what it was given, though the caller then reuses its buffer or its array"(store, at) {
    const bytes = sample(10);
    const writes = [store.put(at("put"), bytes), store.putIfAbsent(at("created"), bytes)];
    bytes.fill(0);
    await Promise.all(writes);
    for (const name of ["put", "created"]) sameBytes(await store.get(at(name)), sample(10), name);
    for (const step of [1000, 3 << 20]) {
      const [whole, buffer, upload] = [sample(3 * step), new Uint8Array(step), store.upload(at("u"))];
      for (let start = 0; start < whole.length; start += step) {
        buffer.set(whole.subarray(start, start + step));
        await upload.write(buffer);
      }
      buffer.fill(0);
      await upload.finish();
      sameBytes(await store.get(at("u")), whole, "the upload");
    }
    const keys = Array.from({ length: 40 }, (_, i) => at(i === 39 ? "put" : `missing${i}`));
    const deleted = store.delete(keys);
    keys.fill(at("u"));
    await deleted;
    same(await namesIn(store, at("")), ["created", "u"], "what is left");
  },
  async "tags an object alike in a listing and in head, and anew when it changes"(store, at) {
    const tags: (string | undefined)[] = [];
    for (const seed of [1, 2]) {
      await store.put(at("k"), sample(8, seed));
      const { tag } = (await store.head(at("k")))!;
      for await (const [listed] of store.list!(at(""))) same(listed?.tag, tag, "the listed tag");
      tags.push(tag);
    }
    same(tags[0] === undefined || tags[0] !== tags[1], true, "whether the tag changed");
  },
  async "leaves nothing of an aborted upload"(store, at) {
    const upload = store.upload(at("u"));
    await upload.write(sample(9 << 20));
    await upload.abort();
    await fails(() => upload.finish(), "INVALID_VALUE", "finish after abort");
    same(await namesIn(store, at("")), [], "the folder");
  },
  async "changes nothing in an aborted call"(store, at) {
    await store.put(at("kept"), sample(1));
    const reason = new Error("stopped");
    const options = { signal: AbortSignal.abort(reason) };
    await fails(() => store.put(at("a"), sample(1), options), reason, "put");
    await fails(() => store.putIfAbsent(at("a"), sample(1), options), reason, "putIfAbsent");
    await fails(() => store.upload(at("a"), options).finish(), reason, "upload");
    await fails(() => store.delete([at("kept")], options), reason, "delete");
    await fails(() => namesIn(store, at(""), options), reason, "list");
    same(await namesIn(store, at("")), ["kept"], "the folder");
  },
};

const REFUSING: Readonly<Record<string, Check>> = {
  async "refuses every write"(store, at) {
    await fails(() => store.put(at("a"), sample(1)), "READ_ONLY", "put");
    await fails(() => store.putIfAbsent(at("a"), sample(1)), "READ_ONLY", "putIfAbsent");
    await fails(() => store.upload(at("a")).finish(), "READ_ONLY", "upload");
    await fails(() => store.delete([at("a")]), "READ_ONLY", "delete");
  },
};

/** The rules that every store keeps, as cases for any test runner. */
export function storeContract({ readOnly = false }: { readonly readOnly?: boolean } = {}): ContractCase[] {
  return Object.entries({ ...READING, ...(readOnly ? REFUSING : WRITING) }).map(([name, check]) => ({
    name,
    run: ({ store, key, writer = store }) => check(store, (child) => (key ? `${key}/${child}` : child), writer),
  }));
}
