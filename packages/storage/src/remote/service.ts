import type { ListOptions, ObjectInfo } from "../store.ts";
import type { Client } from "./client.ts";
import type { Call, Purpose, Reply } from "./messages.ts";

export interface Page {
  readonly objects: ObjectInfo[];
  /** Continues the listing. A page can be empty and still have one. */
  readonly token: string | undefined;
}

/** An upload in parts that has been started. */
export interface PartSession {
  /** Parts count from zero. All but the last have the same size. */
  send(index: number, bytes: Uint8Array, isLast: boolean, purpose: Purpose): Promise<void>;
  complete(partCount: number, purpose: Purpose): Promise<void>;
  abort(purpose: Purpose): Promise<void>;
}

/** What differs between S3, Azure and GCS. */
export interface Service {
  readonly client: Client;
  /** Whether requests go straight to the cloud's own endpoint, which is documented to honour conditions. */
  readonly isOfficial: boolean;
  readonly limits: { readonly parts: number; readonly partsInFlight: number; readonly keysPerDelete: number };
  getCall(key: string): Call;
  putCall(key: string, bytes: Uint8Array, ifAbsent: boolean): Call;
  deleteCall(key: string): Call;
  /** Whether the reply to a conditional put says that the key exists. */
  isTaken(reply: Reply): boolean;
  head(purpose: Purpose): Promise<ObjectInfo | undefined>;
  listPage(options: ListOptions, token: string | undefined, purpose: Purpose): Promise<Page>;
  /** Deletes in one request, and gives the keys that the reply did not confirm. */
  deleteMany(keys: readonly string[], purpose: Purpose): Promise<readonly string[]>;
  startParts(purpose: Purpose): Promise<PartSession>;
}
