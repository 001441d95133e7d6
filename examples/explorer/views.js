import { formatType } from "varve/columnar";
import { byId, html } from "./dom.js";
import { canPlot, drawFiles, isNumeric } from "./plot.js";

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function showHistory(history, choose) {
  const entries = history.map(({ version, operation, timestamp }) => {
    const when = html("time", {}, `${timestamp.slice(0, 19).replace("T", " ")} UTC`);
    const button = html(
      "button",
      { type: "button", value: version },
      html("b", {}, version),
      html("span", {}, operation ?? "Commit"),
      when,
    );
    button.addEventListener("click", () => choose(version));
    return html("li", {}, button);
  });
  byId("history").replaceChildren(...entries);
}

export function showVersion({ version, schema }) {
  for (const button of byId("history").querySelectorAll("button"))
    button.setAttribute("aria-current", Number(button.value) === version);
  const entries = schema.fields.flatMap(({ name, type }) => [html("dt", {}, name), html("dd", {}, formatType(type))]);
  byId("schema").replaceChildren(...entries);
  const names = schema.fields.filter(canPlot).map(({ name }) => name);
  for (const [index, select] of [byId("x"), byId("y")].entries()) {
    const chosen = names.includes(select.value) ? select.value : (names[index] ?? names[0]);
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
}

export function showFiles({ snapshot, files, read }) {
  const bytes = (some) => some.reduce((sum, { size }) => sum + size, 0);
  const share = Math.round((100 * bytes(read)) / (bytes(files) || 1));
  byId("file-summary").textContent = `Reads ${read.length} of ${counted(files.length, "file")}, ${share}% of the bytes`;
  const fields = ["x", "y"].map((id) => snapshot.schema.fields.find(({ name }) => name === byId(id).value));
  byId("plot").replaceChildren(...drawFiles(snapshot, files, new Set(read.map(({ path }) => path)), fields));
}

export function showRows({ snapshot, rows }, limit) {
  const { fields } = snapshot.schema;
  const align = (field) => (isNumeric(field) ? "number" : "");
  const cell = (field, value) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return html("td", { class: value === null ? `${align(field)} null` : align(field) }, text);
  };
  const lines = rows
    .slice(0, limit)
    .map((row) => html("tr", {}, ...fields.map((field) => cell(field, row[field.name]))));
  const head = html("tr", {}, ...fields.map((field) => html("th", { class: align(field) }, field.name)));
  byId("rows").replaceChildren(html("thead", {}, head), html("tbody", {}, ...lines));
  byId("row-summary").textContent = rows.length > limit ? `The first ${limit} rows` : counted(rows.length, "row");
}
