import { type Call, isSuccess, type Reply, textOf, utf8 } from "./messages.ts";

export interface Subrequest {
  /** The escaped path and query. */
  readonly target: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** Wraps DELETE requests in the multipart/mixed body that Azure and GCS both take. Each is numbered by its index. */
export function deleteBatch(
  requests: readonly Subrequest[],
  contentId: (index: number) => string,
): Pick<Call, "method" | "headers" | "body"> {
  const boundary = `batch_${crypto.randomUUID()}`;
  const lines = requests.flatMap(({ target, headers }, index) => [
    `--${boundary}`,
    "Content-Type: application/http",
    "Content-Transfer-Encoding: binary",
    `Content-ID: ${contentId(index)}`,
    "",
    `DELETE ${target} HTTP/1.1`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    "",
    "",
  ]);
  const body = utf8([...lines, `--${boundary}--`, ""].join("\r\n"));
  return { method: "POST", headers: { "content-type": `multipart/mixed; boundary=${boundary}` }, body };
}

/** The keys of a batch that its reply does not show to be gone. */
export function unconfirmedKeys(keys: readonly string[], reply: Reply): readonly string[] {
  const boundary = /boundary="?([^";]+)/.exec(reply.headers.get("content-type") ?? "")?.[1];
  if (!isSuccess(reply) || !boundary) return keys;
  const gone = new Set<number>();
  for (const part of textOf(reply).split(`--${boundary}`)) {
    const id = /^content-id: *(?:<response-)?(\d+)/im.exec(part)?.[1];
    if (id !== undefined && /^HTTP\/[\d.]+ (?:2\d\d|404)\b/m.test(part)) gone.add(Number(id));
  }
  return keys.filter((_, index) => !gone.has(index));
}
