import { VarveError } from "@varve/base";
import type { Spelling } from "@varve/import";

export interface CopySettings extends Spelling {
  readonly mergeSchema?: boolean;
  readonly force?: boolean;
}

type Setting = (text: string) => CopySettings | undefined;

const flag =
  (settings: (isOn: boolean) => CopySettings): Setting =>
  (text) =>
    /^(true|false)$/i.test(text) ? settings(text.length === 4) : undefined;
const oneOf =
  (name: keyof Spelling, ...choices: string[]): Setting =>
  (text) =>
    choices.includes(text) ? { [name]: text } : undefined;
const delimiter: Setting = (text) => (text === "" || /["\r\n]/.test(text) ? undefined : { delimiter: text });
const nullText: Setting = (text) => ({ null: [text] });

/** The command's flags, and Databricks' names for the same. */
const FORMAT_OPTIONS: Readonly<Record<string, Setting>> = {
  header: (text) =>
    /^[1-9]\d*$/.test(text) ? { header: Number(text) } : flag((isOn) => (isOn ? {} : { header: false }))(text),
  delimiter,
  sep: delimiter,
  encoding: (encoding) => ({ encoding }),
  null: nullText,
  nullValue: nullText,
  decimal: oneOf("decimal", ".", ","),
  dateOrder: oneOf("dateOrder", "dmy", "mdy"),
  quotes: flag((quotes) => ({ quotes })),
  keepOddRows: flag((keepOddRows) => ({ keepOddRows })),
  keepSpaces: flag((keepSpaces) => ({ keepSpaces })),
  ignoreExtraColumns: flag((ignoreExtraColumns) => ({ ignoreExtraColumns })),
  // Varve always does these.
  inferSchema: (text) => (/^true$/i.test(text) ? {} : undefined),
  multiLine: flag(() => ({})),
  mergeSchema: flag(() => ({})),
};

const COPY_OPTIONS: Readonly<Record<string, Setting>> = {
  force: flag((force) => ({ force })),
  mergeSchema: flag((mergeSchema) => ({ mergeSchema })),
};

export function copySettings(
  clause: "FORMAT_OPTIONS" | "COPY_OPTIONS",
  given: ReadonlyMap<string, string>,
): CopySettings {
  const known = clause === "COPY_OPTIONS" ? COPY_OPTIONS : FORMAT_OPTIONS;
  const names = Object.keys(known);
  const settings = [...given].map(([option, text]) => {
    const name = names.find((name) => name.toLowerCase() === option.toLowerCase().replaceAll("-", ""));
    const setting = name && known[name]!(text);
    if (setting) return setting;
    const message = name
      ? `The option ${name} cannot be '${text}'.`
      : `${clause} has no ${option}. It takes ${names.join(", ")}.`;
    throw new VarveError("INVALID_OPTION", message, { option });
  });
  return Object.assign({}, ...settings);
}
