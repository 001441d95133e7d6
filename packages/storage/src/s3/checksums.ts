import { type Reply, textOf, toBase64, unshared } from "../remote/messages.ts";

export const CHECKSUM_HEADER = "x-amz-checksum-sha256";

export async function checksumOf(body: Uint8Array): Promise<string> {
  return toBase64(await crypto.subtle.digest("SHA-256", unshared(body)));
}

/** A bucket with Object Lock takes no object or part without a checksum. */
export function demandsChecksum(reply: Reply): boolean {
  return reply.status === 400 && /Content-?MD5|x-amz-checksum/i.test(textOf(reply));
}
