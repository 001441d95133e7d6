import { VarveError } from "@varve/base";
import { isRecord } from "@varve/columnar";
import { type Action, type AddFile, parseActions, parsePartitionValues, serializeActions } from "@varve/delta-protocol";
import type { ReadScope } from "../context.ts";
import { addressOf } from "../context.ts";
import { invalidOption } from "../support/options.ts";

/** Checks that a caller's action is one action, which readers can parse. The rules of a commit are checked when it is made. */
export function checkOwnAction(action: Action): void {
  if (!isRecord(action) || Object.values(action).filter((part) => part !== undefined).length !== 1)
    throw invalidOption("action", "an object with one action, such as { domainMetadata }; stage each in turn");
  if (action.commitInfo || action.sidecar || action.checkpointMetadata)
    throw invalidOption("action", "one that a commit holds beside its commitInfo");
  if (action.add) return;
  try {
    parseActions(serializeActions([action]), "its action");
  } catch (cause) {
    const problem = cause instanceof Error ? cause.message : String(cause);
    throw new VarveError("INVALID_VALUE", `The action cannot be staged: ${problem}`, { cause });
  }
}

/** Checks an `add` that a caller made, so that committing it cannot leave a log that readers refuse. */
export function checkOwnFile({ context, config }: ReadScope, file: AddFile): AddFile {
  const refuse = (problem: string, cause?: unknown): VarveError =>
    new VarveError("INVALID_VALUE", `The file ${file?.path} cannot be added: ${problem}`, { path: file?.path, cause });
  let add: AddFile;
  try {
    add = parseActions(serializeActions([{ add: { ...file, dataChange: true } }]), "its action")[0]!.add!;
    addressOf(context, add.path);
    for (const field of config.partitionFields)
      parsePartitionValues(field, [add.partitionValues.get(config.physicalPath([field.name])[0]!)]);
  } catch (cause) {
    throw refuse(cause instanceof Error ? cause.message : String(cause), cause);
  }
  if (/[\p{Cc}\p{Z}]/u.test(add.path)) throw refuse("its path must be percent-encoded; use encodePath.");
  if (!(add.size > 0) || !(file.modificationTime >= 0)) throw refuse("it needs a size and a modificationTime.");
  const names = config.partitionFields.map(({ name }) => config.physicalPath([name])[0]!);
  if (add.partitionValues.size !== names.length || !names.every((name) => add.partitionValues.has(name))) {
    throw refuse(`its partitionValues must have exactly the keys [${names.join(", ")}].`);
  }
  const required = config.partitionFields.find(
    (field, index) => !field.nullable && !add.partitionValues.get(names[index]!),
  );
  if (required) throw refuse(`the partition column ${required.name} is NOT NULL.`);
  return add;
}
