// How each column of a CSV file is read: which of its cells are null, and whether their spaces count.
import type { TextColumn } from "@varve/base";
import type { Field } from "@varve/columnar";
import { taskFor } from "./clean-columns.ts";
import type { Layout } from "./csv-layout.ts";
import type { CsvRecord } from "./csv-records.ts";
import type { ImportOptions } from "./options.ts";
import type { Profile } from "./profile.ts";
import { LIKELY_NULLS, SURE_NULLS } from "./words.ts";

/** What a survey has learned of a file as a whole. */
export interface Habits {
  readonly name: string;
  readonly layout: Layout;
  readonly typedNulls: ReadonlySet<string>;
  readonly hasBareEmpty: boolean;
  readonly hasBareValue: boolean;
  /** Whether the file puts a space after every separator, so that spaces around text are no part of it. */
  readonly isSpacedOut: boolean;
}

export interface WantedColumn {
  readonly field: Field;
  readonly profile: Profile;
  /** Its place in the file. */
  readonly index: number;
}

export interface ColumnPlan extends WantedColumn {
  readonly nulls: ReadonlySet<string> | undefined;
  readonly nullsInQuotes: boolean;
  readonly keepsSpaces: boolean;
  readonly emptyIsNull: boolean;
}

const canBeEmpty = ({ type }: Field): boolean => type.kind === "string" || type.kind === "binary";

export function planColumns(habits: Habits, wanted: readonly WantedColumn[], options: ImportOptions): ColumnPlan[] {
  const { name, layout, typedNulls, hasBareEmpty, hasBareValue, isSpacedOut } = habits;
  const typedWords = new Set(
    wanted.flatMap(({ field, profile }) => (field.type.kind === "string" ? [] : [...profile.nullWords])),
  );
  const quotesNulls = layout.names.length === 1 || (layout.isHeaderQuoted && !hasBareEmpty && typedWords.size === 0);
  // A program that quotes everything has only "" for null. One that leaves numbers bare shows it by "" among them.
  const writesNullAsEmpty =
    layout.names.length === 1 ||
    (quotesNulls &&
      (!hasBareValue || wanted.some(({ field, profile }) => profile.hasQuotedEmpty && !canBeEmpty(field))));

  /** In text, a word is null only where the file shows that it writes null that way. */
  const textNulls = (profile: Profile): ReadonlySet<string> => {
    if (options.null) return typedNulls;
    const nulls = new Set<string>();
    for (const word of profile.nullWords) {
      if (!LIKELY_NULLS.has(word)) continue;
      const isNull = word === "\\N" || (!hasBareEmpty && (SURE_NULLS.has(word) || typedWords.has(word)));
      if (isNull) nulls.add(word);
      const decision = isNull
        ? "is read as null. To keep it as text, give --null ''"
        : `is kept as text. If it means no value, give --null '${word}'`;
      options.notice(`${name}, column ${profile.name}: ${word} ${decision}.`);
    }
    return nulls;
  };

  return wanted.map((column) => {
    const { kind } = column.field.type;
    const isText = kind === "string";
    const nulls = isText ? textNulls(column.profile) : kind === "variant" ? SURE_NULLS : typedNulls;
    return {
      ...column,
      nulls: column.profile.nullWords.size > 0 || options.null !== undefined ? nulls : undefined,
      nullsInQuotes: !(canBeEmpty(column.field) || kind === "variant") || (options.null !== undefined && quotesNulls),
      keepsSpaces: isText && !isSpacedOut,
      emptyIsNull: writesNullAsEmpty || !canBeEmpty(column.field),
    };
  });
}

/** What to ask of the kernel, for each of the file's columns. */
export function plannedTasks(plans: readonly ColumnPlan[], width: number, isUtc: boolean): TextColumn[] {
  const tasks = Array.from({ length: width }, (): TextColumn => ({ task: "skip" }));
  for (const { field, profile, index, nulls, nullsInQuotes, keepsSpaces, emptyIsNull } of plans) {
    tasks[index] =
      field.type.kind === "string" && !keepsSpaces
        ? { task: "spell" }
        : {
            plain: emptyIsNull ? [] : ["empty"],
            ...taskFor(field.type, profile.mark, isUtc),
            words: [...(nulls ?? [])],
            wordsInQuotes: nullsInQuotes,
          };
  }
  return tasks;
}

/** The column's cells, which are at `place` in the records. */
export function plannedCells(plan: ColumnPlan, records: readonly CsvRecord[], place: number): (string | null)[] {
  const { nulls, nullsInQuotes, keepsSpaces, emptyIsNull } = plan;
  return records.map(({ cells, quoted, spaced }) => {
    const cell = (keepsSpaces ? spaced?.[place] : undefined) ?? cells[place] ?? null;
    if (cell === "" && emptyIsNull) return null;
    return cell !== null && nulls?.has(cell) && (nullsInQuotes || !quoted?.[place]) ? null : cell;
  });
}
