import type { Client } from "../remote/client.ts";
import { type Call, failed, isSuccess, type Purpose, type Reply, refused } from "../remote/messages.ts";
import type { PartSession } from "../remote/service.ts";
import { jsonOf } from "./json.ts";

/** Fetch in a browser hides a 308, so the service is asked to send it as a 200 with a header. */
const NO_308 = { "x-guploader-no-308": "yes" };

function isIncomplete(reply: Reply): boolean {
  return reply.status === 308 || reply.headers.get("x-http-status-code-override") === "308";
}

/** Starts a resumable upload at `path`. Its parts go one at a time, and the last one publishes the object. */
export async function startResumable(client: Client, path: string, remove: Call, start: Purpose): Promise<PartSession> {
  const opening = { uploadType: "resumable", name: start.key };
  const started = await client.expect({ method: "POST", path, query: opening }, start);
  // Only the id is taken from the session's URL, so that the token stays with the configured host.
  const id = /[?&]upload_id=([^&]+)/.exec(started.headers.get("location") ?? "")?.[1];
  if (!id) throw failed(client.store, start, "the service started an upload without giving its id");
  const query = { ...opening, upload_id: decodeURIComponent(id) };
  let stored = 0;

  async function checkSize(reply: Reply, size: number, purpose: Purpose): Promise<void> {
    const object = jsonOf(reply);
    if (Number(object.size) === size) return;
    if (object.generation) await client.send({ ...remove, query: { ifGenerationMatch: object.generation } }, purpose);
    throw failed(client.store, purpose, `the service did not store the ${size} bytes that were sent`);
  }

  return {
    async send(_index, bytes, isLast, purpose) {
      const end = stored + bytes.length;
      // The service may keep only the start of a part. It ignores bytes that it already has.
      while (stored < end) {
        const headers = { ...NO_308, "content-range": `bytes ${stored}-${end - 1}/${isLast ? end : "*"}` };
        const body = bytes.subarray(bytes.length - (end - stored));
        const reply = await client.send({ method: "PUT", path, query, headers, body }, purpose);
        if (reply.status === 404 || reply.status === 410) throw failed(client.store, purpose, "the upload has expired");
        if (!isIncomplete(reply)) {
          if (!isLast || !isSuccess(reply)) throw refused(client.store, purpose, reply);
          return await checkSize(reply, end, purpose);
        }
        const kept = Number(/^bytes=0-(\d+)$/.exec(reply.headers.get("range") ?? "")?.[1] ?? -1) + 1;
        if (kept <= stored || kept > end || (isLast && kept === end)) {
          throw failed(client.store, purpose, `the service reports ${kept} bytes of the ${end} that were sent`);
        }
        stored = kept;
      }
    },
    complete: () => Promise.resolve(),
    async abort(purpose) {
      const reply = await client.send({ method: "DELETE", path, query }, purpose);
      // 499 is how the service confirms a cancellation.
      if (!isSuccess(reply) && ![404, 410, 499].includes(reply.status)) throw refused(client.store, purpose, reply);
    },
  };
}
