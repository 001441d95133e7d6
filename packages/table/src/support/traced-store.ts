import type { ObjectInfo, Store } from "@varve/storage";
import { type Attributes, inSpan, streamInSpan, type Tracer } from "./tracing.ts";

/** A key can hold partition values, so a span says only what kind of file it is. */
function kindOf(key: string): string {
  if (/(^|\/)_delta_log\//.test(key)) return key.endsWith(".parquet") ? "checkpoint" : "log";
  return key.endsWith(".parquet") ? "data" : key.endsWith(".bin") ? "vector" : "other";
}

/** The same store, with a span for each call. */
export function tracedStore(tracer: Tracer, store: Store): Store {
  const about = (key: string): Attributes => ({ "varve.store": store.url, "varve.file.kind": kindOf(key) });
  const sized = (key: string, bytes: number): Attributes => ({ ...about(key), "varve.bytes": bytes });
  const traced: Store = {
    url: store.url,
    isLocal: store.isLocal,
    get: (key, options) =>
      inSpan(
        tracer,
        "store.get",
        about(key),
        () => store.get(key, options),
        ({ length }) => sized(key, length),
      ),
    getRange: (key, offset, length, options) =>
      inSpan(tracer, "store.getRange", sized(key, length), () => store.getRange(key, offset, length, options)),
    head: (key, options) => inSpan(tracer, "store.head", about(key), () => store.head(key, options)),
    put: (key, bytes, options) =>
      inSpan(tracer, "store.put", sized(key, bytes.length), () => store.put(key, bytes, options)),
    putIfAbsent: (key, bytes, options) =>
      inSpan(tracer, "store.putIfAbsent", sized(key, bytes.length), () => store.putIfAbsent(key, bytes, options)),
    delete: (keys, options) =>
      inSpan(tracer, "store.delete", { "varve.store": store.url, "varve.files": keys.length }, () =>
        store.delete(keys, options),
      ),
    upload(key, options) {
      const upload = store.upload(key, options);
      return {
        write: (bytes) => inSpan(tracer, "store.upload", sized(key, bytes.length), () => upload.write(bytes)),
        finish: () => inSpan(tracer, "store.finishUpload", about(key), () => upload.finish()),
        abort: () => upload.abort(),
      };
    },
  };
  if (store.pathOf) traced.pathOf = (key) => store.pathOf!(key);
  if (store.removeEmptyFolders) traced.removeEmptyFolders = (...call) => store.removeEmptyFolders!(...call);
  if (store.list) {
    traced.list = (prefix, options) => {
      async function* pages(): AsyncGenerator<ObjectInfo[]> {
        yield* store.list!(prefix, options);
      }
      return streamInSpan(tracer, "store.list", about(prefix), pages(), ({ length }) => length);
    };
  }
  return traced;
}
