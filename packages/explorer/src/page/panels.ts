import type { Changes, Overview, Rows, View } from "../contract.ts";
import { byId, html } from "./dom.ts";
import { drawParts } from "./plot.ts";

/** Text that is longer than this may not fit its cell. */
const SHORT_TEXT = 30;
const MAX_LISTED_PARTS = 500;

const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function showWhole({ name, type }: Rows["columns"][number], text: string): void {
  byId("cell-name").textContent = name;
  byId("cell-text").textContent = /^(struct|array|map)</.test(type) ? JSON.stringify(JSON.parse(text), null, 2) : text;
  byId<HTMLDialogElement>("cell").showModal();
}

function fillTable(id: string, { columns, cells }: Rows): void {
  const align = (index: number): string => (columns[index]!.scale === "number" ? "number" : "");
  const cellOf = (text: string | null, index: number): HTMLElement => {
    const cell = html("td", { class: text === null ? `${align(index)} null` : align(index) }, text ?? "null");
    if (text === null || (text.length <= SHORT_TEXT && !/^[[{]|\n/.test(text))) return cell;
    cell.tabIndex = 0;
    cell.title = "Show the whole value";
    cell.onclick = () => showWhole(columns[index]!, text);
    cell.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      // Or the same key would press the dialog's button.
      event.preventDefault();
      cell.click();
    };
    return cell;
  };
  const head = html("tr", {}, ...columns.map(({ name }, index) => html("th", { class: align(index) }, name)));
  const lines = cells.map((row) => html("tr", {}, ...row.map(cellOf)));
  byId(id).replaceChildren(html("thead", {}, head), html("tbody", {}, ...lines));
}

function summaryOf({ cells, hasMore }: Rows, noun: string): string {
  return hasMore ? `The first ${counted(cells.length, noun)}` : counted(cells.length, noun);
}

function fillList(id: string, pairs: Changes["facts"]): void {
  byId(id).replaceChildren(...pairs.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));
}

export function showHistory({ commits }: Overview, choose: (version: number) => void): void {
  const entries = commits.map(({ version, operation, timestamp, summary }) => {
    const when = html("time", {}, `${timestamp.slice(0, 19).replace("T", " ")} UTC`);
    const parts = [html("b", {}, String(version)), html("span", {}, operation), html("small", {}, summary), when];
    const button = html("button", { type: "button", value: version }, ...parts);
    button.onclick = () => choose(version);
    return html("li", {}, button);
  });
  byId("history").replaceChildren(...entries);
}

export function markVersion(version: number | undefined): void {
  byId("version").value = byId("version-number").value = String(version ?? "");
  for (const button of byId("history").querySelectorAll("button"))
    button.ariaCurrent = String(Number(button.value) === version);
}

function showParts(view: View, noun: string): void {
  const { parts, totals, axes, rows } = view;
  const share = Math.round((100 * totals.readBytes) / (totals.bytes || 1));
  const shown = parts.length < totals.parts ? `; ${parts.length} are plotted` : "";
  byId("parts-title").textContent = `${noun}s`;
  byId("file-summary").textContent =
    `Reads ${totals.readParts} of ${counted(totals.parts, noun)}, ${share}% of the bytes${shown}`;
  const names = rows.columns.flatMap(({ name, scale }) => (scale ? name : []));
  for (const [index, id] of ["x", "y"].entries()) {
    byId(id).replaceChildren(...names.map((name) => new Option(name, name, false, name === axes[index]?.name)));
    byId(id).hidden = names.length === 0;
  }
  const drawn = drawParts(view);
  byId("plot").replaceChildren(...drawn);
  byId("plot").toggleAttribute("hidden", drawn.length === 0);
  if (drawn.length === 0) byId<HTMLDetailsElement>("list").open = true;
  const listed = parts.slice(0, MAX_LISTED_PARTS);
  byId("list").firstElementChild!.textContent = listed.length < totals.parts ? `The first ${listed.length}` : "List";
  fillTable("parts", {
    columns: [noun, "rows", "bytes", "read"].map((name) => ({
      name,
      type: "string",
      scale: /rows|bytes/.test(name) ? "number" : undefined,
    })),
    cells: listed.map(({ name, rows, bytes, isRead }) => [
      name,
      rows === null ? null : String(rows),
      String(bytes),
      isRead ? "yes" : "no",
    ]),
    hasMore: false,
  });
}

/** All of one version, or with no view nothing of any. */
export function showView(view: View | undefined, kind: Overview["kind"]): void {
  for (const id of ["files", "data", "commit"]) byId(id).hidden = view === undefined;
  for (const id of ["schema", "plot", "parts", "rows", "facts", "changed", "changed-summary"])
    byId(id).replaceChildren();
  if (view === undefined) return;
  markVersion(view.version);
  fillList(
    "schema",
    view.rows.columns.map(({ name, type }) => [name, type]),
  );
  showParts(view, kind === "table" ? "file" : "row group");
  fillTable("rows", view.rows);
  byId("row-summary").textContent = summaryOf(view.rows, "row");
}

export function showChanges({ facts, rows }: Changes): void {
  fillList("facts", facts);
  byId("changed-summary").textContent = rows ? summaryOf(rows, "changed row") : "";
  if (rows?.cells.length) fillTable("changed", rows);
}
