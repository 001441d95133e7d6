// Lets a change of rows land after rivals that changed only other rows, without doing its work again.
import { CodedError } from "@varve/base";
import { type DeletionVectorDescriptor, DeletionVectorFileBuilder, Roaring64 } from "@varve/deletion-vectors";
import {
  type Action,
  type AddFile,
  canonicalPath,
  fileKey,
  isSameDefinition,
  recordCountOf,
  removeFor,
  statsWithDeletions,
  withVettedStats,
} from "@varve/delta-protocol";
import type { Draft } from "../commit/draft.ts";
import type { TableState } from "../log/state.ts";
import { readDeletedRows, vectorPath } from "../scan/deleted-rows.ts";
import { planFiles } from "../scan/plan.ts";
import { hasSameMatches } from "../scan/same-matches.ts";

/** The rows that are deleted once the draft's own are added to the rivals'; undefined if the two overlap. */
async function joinedRows(
  { context, signal }: Draft,
  ...vectors: [before: DeletionVectorDescriptor | undefined, ...edited: (DeletionVectorDescriptor | undefined)[]]
): Promise<Roaring64 | undefined> {
  const read: Roaring64[] = [];
  for (const vector of vectors) read.push(vector ? await readDeletedRows(context, vector, signal) : new Roaring64());
  const [before, own, rivals] = read as [Roaring64, Roaring64, Roaring64];
  const fresh = own.difference(before);
  return fresh.intersection(rivals).isEmpty ? rivals.union(fresh) : undefined;
}

function ownVectors({ actions }: Draft): Set<string> {
  return new Set(actions.flatMap(({ add }) => vectorPath(add?.deletionVector) ?? []));
}

/** What has become of the files that the draft removes, by their canonical paths. */
async function nowOf({ actions, signal }: Draft, latest: TableState): Promise<Map<string, AddFile>> {
  const wanted = new Set(actions.flatMap(({ remove }) => (remove ? canonicalPath(remove.path) : [])));
  const found = new Map<string, AddFile>();
  for await (const { add } of wanted.size > 0 ? planFiles(latest, { signal }) : [])
    if (wanted.has(canonicalPath(add.path))) found.set(canonicalPath(add.path), add);
  return found;
}

/** Restages each file that the rivals changed too, on top of their vector. */
async function restage(draft: Draft, live: ReadonlyMap<string, AddFile>): Promise<boolean> {
  const { actions, context, config } = draft;
  const readded = new Map(actions.flatMap(({ add }, at) => (add ? [[canonicalPath(add.path), at] as const] : [])));
  const vectors = new DeletionVectorFileBuilder(context.environment.uuid());
  const replaced = new Map<number, Action>();
  for (const [at, { remove }] of actions.entries()) {
    if (remove === undefined) continue;
    const [theirs, addedAt] = [live.get(canonicalPath(remove.path)), readded.get(canonicalPath(remove.path))];
    if (theirs && fileKey(theirs) === fileKey(remove) && theirs.baseRowId === remove.baseRowId) continue;
    if (theirs === undefined || addedAt === undefined) return false;
    const own = actions[addedAt]!.add!;
    const deleted = await joinedRows(draft, remove.deletionVector, own.deletionVector, theirs.deletionVector);
    if (deleted === undefined) return false;
    const stats = statsWithDeletions(withVettedStats(config, theirs), recordCountOf(own)!);
    replaced.set(at, { remove: removeFor(theirs, context.environment.now()) });
    replaced.set(addedAt, { add: { ...theirs, dataChange: true, deletionVector: vectors.add(deleted), stats } });
  }
  if (replaced.size === 0) return true;
  const upload = draft.newFiles.create(vectors.path);
  await upload.write(vectors.toBytes());
  await upload.finish();
  const written = ownVectors(draft);
  for (const [at, action] of replaced) actions[at] = action;
  const needed = ownVectors(draft);
  await draft.newFiles.remove([...written].filter((path) => !needed.has(path)));
  return true;
}

/**
 * An operation's result depends only on the rows that its filters match. If those are the same in `latest`, running it
 * again would change the same rows in the same way, so the draft is moved there instead. Says whether it could be.
 */
export async function joinVectors(draft: Draft, base: TableState, latest: TableState): Promise<boolean> {
  const { filters, signal } = draft;
  if (filters === undefined || !isSameDefinition(draft.config, latest.config)) return false;
  try {
    for (const filter of filters) if (!(await hasSameMatches(base, latest, filter, signal))) return false;
    if (!(await restage(draft, await nowOf(draft, latest)))) return false;
  } catch (error) {
    // The filter failed on a rival's row, or an old file is gone. A run on the latest version settles which.
    if (error instanceof CodedError) return false;
    throw error;
  }
  draft.config = latest.config;
  return true;
}
