// A catalog's server for the product's own `ManagedLog` to talk to, over a line that may be slow or fail.
import type { Ratified, Ratifier, StagedCommit } from "@varve/catalog";
import { hasCode } from "@varve/columnar";

/** Few, so that runs meet the limit. */
const MAX_UNPUBLISHED = 2;

/** The server that every process of a run asks. */
export class Catalog {
  #latest = -1;
  #unpublished: readonly StagedCommit[] = [];
  readonly #onCommit: (commit: StagedCommit) => void;

  constructor(onCommit: (commit: StagedCommit) => void) {
    this.#onCommit = onCommit;
  }

  get state(): Ratified {
    return {
      latest: this.#latest,
      unpublished: this.#unpublished,
      allowed: ["rewriteData", "deleteData", "deleteLog"],
    };
  }

  /** The processes of a run share one location, so the first commit's file settles who creates the table. */
  create(): void {
    this.#latest = Math.max(this.#latest, 0);
  }

  /** A repeat is answered as a rival is, which is the harder case for a client. */
  ratify(commit: StagedCommit): Ratified | "taken" | "full" {
    if (commit.version !== this.#latest + 1) return "taken";
    if (this.#unpublished.length >= MAX_UNPUBLISHED) return "full";
    this.#latest = commit.version;
    this.#unpublished = [...this.#unpublished, commit];
    this.#onCommit(commit);
    return this.state;
  }

  notePublished(upTo: number): Ratified {
    this.#unpublished = this.#unpublished.filter(({ version }) => version > upTo);
    return this.state;
  }
}

export type Call = <Result>(method: string, what: string, act: () => Promise<Result>) => Promise<Result>;

export function connect(catalog: Catalog, call: Call): Ratifier {
  return {
    ask: () => call("ask", "the catalog", async () => catalog.state),
    create: async () => catalog.state,
    propose: (commit, _, onDoubt) =>
      call("ratify", commit.fileName, async () => catalog.ratify(commit)).catch((error: unknown) => {
        if (!hasCode(error, "STORAGE_FAILED")) onDoubt();
        throw error;
      }),
    notePublished: (version) => call("report", `version ${version}`, async () => catalog.notePublished(version)),
  };
}
