import type { Result } from "./protocol.ts";
import { formatTable } from "./text-table.ts";

export const hasFailed = ({ status }: Result): boolean => status === "refused" || status === "wrong";

function distinct(values: readonly string[]): string[] {
  return [...new Set(values)];
}

function tally(results: readonly Result[]): string {
  const count = (status: Result["status"]): number => results.filter((result) => result.status === status).length;
  const others = (["refused", "wrong"] as const).flatMap((status) =>
    count(status) ? `${count(status)} ${status}` : [],
  );
  const asked = results.length - count("skipped");
  return asked === 0 ? "not asked" : [`${count("passed")}/${asked}`, ...others].join(", ");
}

/** Cases passed, for each feature and engine, as Markdown. */
export function featureTable(results: readonly Result[]): string {
  const engines = distinct(results.map(({ engine }) => engine));
  const row = (name: string, among: readonly Result[]): string[] => [
    name,
    ...engines.map((engine) => tally(among.filter((result) => result.engine === engine))),
  ];
  const features = distinct(results.flatMap((result) => result.features)).sort();
  const having = (feature: string): Result[] => results.filter((result) => result.features.includes(feature));
  return formatTable(
    ["Feature", ...engines],
    [...features.map((name) => row(name, having(name))), row("all", results)],
  );
}

export function terminalReport(results: readonly Result[]): string {
  const failures = results.filter(hasFailed).map(({ status, engine, id, source, detail = "" }) => {
    const lines = detail.slice(0, 2500).split("\n").slice(0, 40);
    return `${status.toUpperCase()} ${engine}: ${id} (${source})\n    ${lines.join("\n    ")}\n`;
  });
  const skipped = results.filter(({ status }) => status === "skipped").length;
  const total = `${results.length - failures.length - skipped} passed, ${failures.length} failed${skipped ? `, ${skipped} not asked` : ""}`;
  return [...failures, featureTable(results), "", total].join("\n");
}

function xml(text: string): string {
  // XML cannot hold most control characters, even escaped.
  const printable = text.replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd");
  return printable.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function junitReport(results: readonly Result[]): string {
  const suites = distinct(results.map(({ engine }) => engine)).flatMap((engine) => {
    const own = results.filter((result) => result.engine === engine);
    const failures = own.filter(hasFailed).length;
    const cases = own.map(({ id, seconds, status, detail = "" }) => {
      const failure =
        status === "passed"
          ? ""
          : status === "skipped"
            ? "<skipped/>"
            : `<failure type="${status}">${xml(detail)}</failure>`;
      return `    <testcase classname="${xml(engine)}" name="${xml(id)}" time="${seconds.toFixed(3)}">${failure}</testcase>`;
    });
    return [
      `  <testsuite name="${xml(engine)}" tests="${own.length}" failures="${failures}">`,
      ...cases,
      "  </testsuite>",
    ];
  });
  return ['<?xml version="1.0" encoding="UTF-8"?>', "<testsuites>", ...suites, "</testsuites>", ""].join("\n");
}
