import { Client, type Signer } from "../remote/client.ts";
import { failed, type Purpose } from "../remote/messages.ts";
import type { RequestOptions } from "../remote/options.ts";
import { child, childText, documentOf } from "../remote/xml.ts";
import type { S3Credentials } from "./credentials.ts";

const DIRECTIONS: Readonly<Record<string, string>> = { n: "north", s: "south", e: "east", w: "west", c: "central" };
const SESSION_MS = 5 * 60_000;

/** The zone in a directory bucket's name, such as usw2-az1 in logs--usw2-az1--x-s3. Undefined for any other bucket. */
export function zoneOf(bucket: string): string | undefined {
  return /--([a-z0-9]+(?:-[a-z0-9]+)+)--xa?-s3$/.exec(bucket)?.[1];
}

/** A zone's id starts with its region, shortened: apne1 is ap-northeast-1. */
export function regionOf(zone: string): string | undefined {
  const [, area, directions, number] = /^([a-z]{2})([nsewc]{1,2})(\d+)-/.exec(zone) ?? [];
  return directions && `${area}-${Array.from(directions, (letter) => DIRECTIONS[letter]).join("")}-${number}`;
}

/** Gives the credentials of a new session with a directory bucket. `signer` signs with the caller's own. */
export function sessionProvider(store: string, signer: Signer, options: RequestOptions): () => Promise<S3Credentials> {
  // A client of its own, since requests wait for a session while they hold the slots of theirs.
  const client = new Client(store, signer, options);
  const purpose: Purpose = { verb: "start a session with", key: "", signal: undefined };
  return async () => {
    const expiration = Date.now() + SESSION_MS;
    const reply = await client.expect({ method: "GET", path: "/", query: { session: "" } }, purpose);
    const credentials = child(documentOf(reply, "CreateSessionResult"), "Credentials");
    const [accessKeyId, secretAccessKey, sessionToken] = ["AccessKeyId", "SecretAccessKey", "SessionToken"].map(
      (name) => childText(credentials, name),
    );
    if (!accessKeyId || !secretAccessKey || !sessionToken) throw failed(store, purpose, "the reply has no credentials");
    return { accessKeyId, secretAccessKey, sessionToken, expiration };
  };
}
