import { type Reply, textOf } from "../remote/messages.ts";

/** The fields of the JSON API's object resource that the store reads. */
export interface ObjectResource {
  readonly name?: string;
  readonly size?: string;
  readonly timeCreated?: string;
  readonly generation?: string;
}

export interface ObjectList {
  readonly kind?: string;
  readonly items?: readonly ObjectResource[];
  readonly nextPageToken?: string;
}

/** A reply that is not a JSON object reads as one with no fields. */
export function jsonOf(reply: Reply): ObjectResource & ObjectList {
  try {
    return { ...JSON.parse(textOf(reply)) };
  } catch {
    return {};
  }
}
