import type { Overview, Query, Source } from "../contract.ts";
import { byId } from "./dom.ts";
import { MARKUP } from "./markup.ts";
import { markVersion, showChanges, showHistory, showView } from "./panels.ts";
import { STYLE } from "./style.ts";

/** Opens whatever the user names. */
export type Opener = (location: string, signal: AbortSignal) => Promise<Source>;

class Explorer {
  readonly #given: Source | Opener;
  readonly #main = document.querySelector("main")!;
  #opened: { readonly source: Source; readonly overview: Overview; readonly location: string } | undefined;
  #query: Query = {};
  #running = new AbortController();

  constructor(given: Source | Opener) {
    this.#given = given;
    const onSubmit = (id: string, act: () => void): void =>
      byId(id).addEventListener("submit", (event) => {
        event.preventDefault();
        act();
      });
    // A version and a filter belong to the table that they were chosen for.
    onSubmit("open", () => this.open(byId("location").value, {}));
    onSubmit("filter", () => this.#choose({ where: byId("where").value.trim() }));
    byId("version").oninput = () => this.#choose({ version: byId("version").valueAsNumber });
    for (const id of ["x", "y"]) byId(id).onchange = () => this.#choose({ x: byId("x").value, y: byId("y").value });
    byId("changes").ontoggle = () => byId<HTMLDetailsElement>("changes").open && this.#choose({});
  }

  open(location: string, query: Query): void {
    this.#opened = undefined;
    this.#query = query;
    this.#main.hidden = true;
    byId("location").value = location;
    byId("where").value = query.where ?? "";
    this.#run(async (signal) => {
      const source = typeof this.#given === "function" ? await this.#given(location, signal) : this.#given;
      const overview = await source.overview(signal);
      signal.throwIfAborted();
      const { commits, kind } = overview;
      this.#opened = { source, overview, location };
      if (source === this.#given) byId("location").value = overview.location;
      const versions = [...commits.map(({ version }) => version), query.version ?? []].flat();
      Object.assign(byId("version"), { min: Math.min(...versions), max: Math.max(...versions) });
      showHistory(overview, (version) => this.#choose({ version }));
      showView(undefined, kind);
      this.#main.classList.toggle("is-file", kind === "parquet");
      byId("welcome").hidden = true;
      this.#main.hidden = false;
      await this.#load(signal);
    });
  }

  #choose(change: Query): void {
    if (this.#opened === undefined) return;
    this.#query = { ...this.#query, ...change };
    if (change.version !== undefined) markVersion(change.version);
    this.#run((signal) => this.#load(signal));
  }

  async #load(signal: AbortSignal): Promise<void> {
    const { source, overview } = this.#opened!;
    this.#writeAddress();
    const view = await source.view(this.#query, signal).catch((error: unknown) => {
      if (!signal.aborted) showView(undefined, overview.kind);
      throw error;
    });
    signal.throwIfAborted();
    showView(view, overview.kind);
    // The address must show the same rows tomorrow.
    this.#query = { ...this.#query, version: view.version };
    this.#writeAddress();
    if (view.version === undefined || !byId<HTMLDetailsElement>("changes").open) return;
    const changes = await source.changes(view.version, signal);
    signal.throwIfAborted();
    showChanges(changes);
  }

  #writeAddress(): void {
    const table = typeof this.#given === "function" ? this.#opened?.location : undefined;
    const stated = Object.entries({ table, ...this.#query }).filter(([, value]) => value !== undefined && value !== "");
    history.replaceState(null, "", `?${new URLSearchParams(stated.map(([name, value]) => [name, String(value)]))}`);
  }

  /** Runs one piece of work in place of any under way, so that a slow answer never covers a later one. */
  async #run(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.#running.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    const show = (isBusy: boolean, failure?: Error): void => {
      this.#main.ariaBusy = String(isBusy);
      byId("loading").hidden = !isBusy;
      byId("error").hidden = failure === undefined;
      byId("error").textContent = failure?.message ?? "";
    };
    show(true);
    const failure = await work(signal).then(
      () => undefined,
      (error: Error) => error,
    );
    if (!signal.aborted) show(false, failure);
  }
}

/** Takes over the document's body. Given one source, it shows that alone; given an opener, it asks for a location. */
export function mountExplorer(given: Source | Opener): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  document.body.innerHTML = MARKUP;
  const isFixed = typeof given !== "function";
  byId("location").readOnly = byId("welcome").hidden = byId("open").querySelector("button")!.hidden = isFixed;
  const explorer = new Explorer(given);
  const { table, version, where, x, y } = Object.fromEntries(new URLSearchParams(location.search));
  if (isFixed || table) explorer.open(table ?? "", { version: version ? Number(version) : undefined, where, x, y });
}
