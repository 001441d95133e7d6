import { VarveError } from "@varve/base";
import { encodeKey, type ObjectInfo, type Store } from "@varve/storage";
import type { Context } from "../context.ts";

export interface FileChoice {
  /** A file, a folder, or either with `*`, `?`, `[a-z]` or `{a,b}` in it. */
  readonly location: string;
  /** Paths from the folder. */
  readonly names?: readonly string[] | undefined;
  readonly pattern?: string | undefined;
}

export interface FoundFile extends ObjectInfo {
  readonly store: Store;
  /** The same by whatever path the file was reached. */
  readonly url: string;
  /** From the folder that was named. */
  readonly path: string;
}

function globOf(pattern: string): RegExp {
  const plain = (text: string): string =>
    text.replace(/[^\w/]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const translate = (part: string): string => {
    if (part === "*" || part === "?") return part === "*" ? "[^/]*" : "[^/]";
    if (part.length < 3 || !"[{".includes(part[0]!)) return plain(part);
    const inner = part.slice(1, -1);
    if (part[0] === "{") return `(?:${inner.split(",").map(source).join("|")})`;
    return `[${/^[!^]/.test(inner) ? "^" : ""}${inner.replace(/^[!^]/, "").split("-").map(plain).join("-")}]`;
  };
  const source = (text: string): string => text.replace(/\[[^\]]+\]|\{[^{}]+\}|./gs, translate);
  try {
    // A folder that matches stands for all that it holds.
    return new RegExp(`^${source(pattern)}(/|$)`);
  } catch (cause) {
    throw new VarveError("INVALID_OPTION", `The pattern ${pattern} has a range that runs backwards.`, {
      option: "PATTERN",
      cause,
    });
  }
}

/** As in Spark, a name that begins with . or _ is no data, but for a partition's folder. */
const isHidden = (path: string): boolean => path.split("/").some((name) => /^(\.|_[^=]*$)/.test(name));

/** The files that COPY INTO names, in the order of their paths. */
export async function findFiles(
  { location, names, pattern }: FileChoice,
  { catalog, signal }: Context,
): Promise<FoundFile[]> {
  const missing = (where: string): VarveError =>
    new VarveError("NOT_FOUND", `There is no file at ${where}.`, { location: where });
  const whole = await catalog.openStore(location);
  const { store } = whole;
  const found = (info: ObjectInfo, path: string): FoundFile => ({
    ...info,
    store,
    path,
    url: `${store.url}/${encodeKey(info.key)}`,
  });
  const single = whole.key && !names && !pattern ? await store.head(whole.key, { signal }) : undefined;
  if (single) return [found(single, whole.key.split("/").at(-1)!)];
  const under = (key: string): string => (key === "" ? "" : `${key}/`);
  const files: FoundFile[] = [];
  for (const name of new Set(names)) {
    const info = await store.head(under(whole.key) + name, { signal });
    if (!info) throw missing(`${location}/${name}`);
    files.push(found(info, name));
  }
  if (names) return files;
  if (!store.list) throw missing(`${location}, and this store cannot list a folder. Name its files with FILES`);
  const list = async (prefix: string, globs: readonly RegExp[]): Promise<boolean> => {
    let hasAny = false;
    for await (const page of store.list!(prefix, { signal })) {
      for (const info of page) {
        const path = info.key.slice(prefix.length);
        hasAny = true;
        if (`/${path}`.includes("/_delta_log/"))
          throw new VarveError(
            "INVALID_OPTION",
            `${location} holds a Delta table, whose files are not all current. Use INSERT INTO ... SELECT.`,
            { option: "FROM" },
          );
        if (!isHidden(path) && globs.every((glob) => glob.test(path))) files.push(found(info, path));
      }
    }
    return hasAny;
  };
  const [, folder = "", glob] = /^((?:[^/*?[{]*\/)*)([^/]*[*?[{].*)$/s.exec(whole.key) ?? [];
  // A folder's own name may have such a mark.
  if (!(await list(under(whole.key), pattern ? [globOf(pattern)] : [])) && glob)
    await list(folder, [globOf(pattern ? `${glob}/${pattern}` : glob)]);
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}
