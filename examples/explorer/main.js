import { openTable } from "varve";
import { byId } from "./dom.js";
import { showFiles, showHistory, showRows, showVersion } from "./views.js";

const MAX_ROWS = 100;
const MAX_HISTORY = 200;
const main = document.querySelector("main");

let table;
let view;
let running = new AbortController();

/** Runs one piece of work in place of any under way, so that a slow answer never covers a later one. */
async function run(work) {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  main.ariaBusy = "true";
  const failure = await work(signal).catch((error) => error);
  if (signal.aborted) return;
  main.ariaBusy = "false";
  byId("error").hidden = failure === undefined;
  byId("error").textContent = failure?.message ?? "";
}

async function load(signal) {
  const version = byId("version").valueAsNumber;
  const where = byId("where").value.trim();
  const filter = where === "" ? { signal } : { where, signal };
  byId("version-number").value = version;
  // Rows of an earlier choice must not stay under this one, should it fail.
  for (const id of ["rows", "row-summary", "file-summary"]) byId(id).replaceChildren();
  try {
    const snapshot = view?.snapshot.version === version ? view.snapshot : await table.snapshot({ version, signal });
    signal.throwIfAborted();
    showVersion(snapshot);
    const [files, read, rows] = await Promise.all([
      snapshot.files({ signal }).toArray(),
      snapshot.files(filter).toArray(),
      snapshot.scan({ ...filter, limit: MAX_ROWS + 1, convert: "json" }).toArray(),
    ]);
    signal.throwIfAborted();
    view = { snapshot, files, read, rows };
  } catch (error) {
    if (!signal.aborted) {
      view = undefined;
      byId("plot").replaceChildren();
    }
    throw error;
  }
  showFiles(view);
  showRows(view, MAX_ROWS);
  history.replaceState(null, "", `?${new URLSearchParams({ table: byId("location").value, where })}`);
}

async function open(signal) {
  main.hidden = true;
  view = undefined;
  const url = new URL(byId("location").value, document.baseURI);
  if (!/^https?:$/.test(url.protocol))
    throw new Error("Give the table's https:// URL. This page takes no credentials.");
  const opened = await openTable(url, { signal, confine: true, storage: { retries: 2 } });
  const commits = await opened.history({ limit: MAX_HISTORY, signal });
  signal.throwIfAborted();
  table = opened;
  const [newest, oldest] = [commits[0] ?? (await table.snapshot({ signal })), commits.at(-1)];
  Object.assign(byId("version"), { min: (oldest ?? newest).version, max: newest.version, value: newest.version });
  showHistory(commits, (version) => {
    byId("version").value = version;
    run(load);
  });
  byId("welcome").hidden = true;
  main.hidden = false;
  await load(signal);
}

for (const [id, work] of Object.entries({ open, filter: load })) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    run(work);
  });
}
byId("version").addEventListener("input", () => run(load));
for (const id of ["x", "y"]) byId(id).addEventListener("change", () => view && showFiles(view));

const query = new URLSearchParams(location.search);
byId("location").value = query.get("table") ?? "";
byId("where").value = query.get("where") ?? "";
if (query.has("table")) run(open);
