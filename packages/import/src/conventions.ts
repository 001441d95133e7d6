import { isFloat, isInteger, readNumber } from "@varve/columnar";
import { customaryOrder, readTime } from "./dates.ts";
import { describePosition, inputError, quoteValue } from "./input-error.ts";
import type { DecimalMark, ImportOptions } from "./options.ts";
import type { Profile, Sample } from "./profile.ts";

const AS_TEXT = "To keep the column as text, give --types";

function holdsOnly({ counts }: Profile, kind: "number" | "time"): boolean {
  return counts[kind] > 0 && Object.values(counts).reduce((sum, count) => sum + count) === counts[kind];
}

function isNumeric(profile: Profile): boolean {
  const { known } = profile;
  return known ? isInteger(known) || isFloat(known) || known.kind === "decimal" : holdsOnly(profile, "number");
}

function isTemporal(profile: Profile): boolean {
  const { known } = profile;
  return known ? known.kind === "date" || known.kind === "timestamp" : holdsOnly(profile, "time");
}

/** The one choice for which some column has evidence, if there is just one. */
function soleChoice<Choice extends string>(evidence: readonly Partial<Record<Choice, Sample>>[]): Choice | undefined {
  const choices = new Set(evidence.flatMap((found) => Object.keys(found) as Choice[]));
  return choices.size === 1 ? [...choices][0] : undefined;
}

/** Decides one file's decimal marks and date orders: by a flag, by the column's other values, or by other columns. */
export class Conventions {
  /** Inferred columns that look like numbers or dates, but are kept as text. */
  readonly keptAsText = new Set<Profile>();
  readonly #file: string;
  readonly #delimiter: string | undefined;
  readonly #options: ImportOptions;

  constructor(file: string, delimiter: string | undefined, options: ImportOptions) {
    this.#file = file;
    this.#delimiter = delimiter;
    this.#options = options;
  }

  settle(profiles: readonly Profile[]): void {
    const numeric = profiles.filter(isNumeric);
    const fileMark = soleChoice(numeric.map((profile) => profile.hasDecimal));
    const isCommaProven = numeric.some((profile) => profile.provesComma);
    for (const profile of numeric) this.#settleMark(profile, fileMark, isCommaProven);
    const temporal = profiles.filter(isTemporal).filter((profile) => this.#admitShortYears(profile));
    const fileOrder = soleChoice(temporal.map((profile) => profile.needsOrder));
    for (const profile of temporal) {
      const { needsOrder, doubtfulDate } = profile;
      const given = this.#options.dateOrder;
      if (!given && needsOrder.dmy && needsOrder.mdy) {
        const reason = `has the day first, but ${quoteValue(needsOrder.mdy.text)} on line ${needsOrder.mdy.line} has the month first. Mend one of them.`;
        this.#refuse(profile, needsOrder.dmy, reason);
      }
      const order = given ?? soleChoice([needsOrder]) ?? customaryOrder(doubtfulDate?.text ?? "") ?? fileOrder;
      if (order === undefined && doubtfulDate) {
        const { dmy, mdy } = readTime(doubtfulDate.text)!;
        const reason = `may be ${dmy} or ${mdy}. Give --date-order dmy for the first, or --date-order mdy for the second.`;
        this.#refuse(profile, doubtfulDate, reason);
      }
      profile.order = order ?? "dmy";
    }
  }

  #refuse(profile: Profile, { text, line }: Sample, reason: string): never {
    const asText = profile.known ? "" : ` ${AS_TEXT} '${profile.path} string'.`;
    throw inputError(
      "AMBIGUOUS_INPUT",
      { file: this.#file, line, column: profile.path },
      `${quoteValue(text)} ${reason}${asText}`,
    );
  }

  #keepAsText(profile: Profile, { text, line }: Sample, reason: string): void {
    this.keptAsText.add(profile);
    const position = describePosition({ file: this.#file, line, column: profile.path });
    this.#options.notice(`${position}: the column is kept as text, since ${quoteValue(text)} ${reason}`);
  }

  #admitShortYears(profile: Profile): boolean {
    const { shortYear } = profile;
    if (shortYear === undefined || this.#options.dateOrder) return true;
    const reason = "has no four-digit year. Give --date-order dmy or mdy to read it as a date from 1969 to 2068.";
    if (profile.known) this.#refuse(profile, shortYear, reason);
    this.#keepAsText(profile, shortYear, reason);
    return false;
  }

  #settleMark(profile: Profile, fileMark: DecimalMark | undefined, isCommaProven: boolean): void {
    const { needsMark, doubtfulNumber, known } = profile;
    const given = this.#options.decimal;
    if (given) {
      profile.mark = given;
      const misfit = needsMark[given === "." ? "," : "."];
      if (misfit && !known) this.#keepAsText(profile, misfit, `is not a number under --decimal ${given}`);
      return;
    }
    if (needsMark["."] && needsMark[","]) {
      const reason = `has a decimal comma, but ${quoteValue(needsMark["."].text)} on line ${needsMark["."].line} has a decimal point.`;
      if (known) this.#refuse(profile, needsMark[","], `${reason} Mend one of them.`);
      this.#keepAsText(profile, needsMark[","], reason);
      return;
    }
    const commasAreUsual = this.#delimiter === ";" || isCommaProven;
    const doubtIsPoint = doubtfulNumber?.text.includes(".") === true;
    const mark = soleChoice([needsMark]) ?? (doubtIsPoint && !commasAreUsual && fileMark !== "," ? "." : undefined);
    const borrowed = doubtIsPoint && !commasAreUsual ? undefined : fileMark;
    if (mark === undefined && doubtfulNumber && borrowed === undefined) {
      const [point, comma] = [readNumber(doubtfulNumber.text, "."), readNumber(doubtfulNumber.text, ",")];
      const reason = `may be ${point?.text} or ${comma?.text}. Give --decimal . for the first, or --decimal , for the second.`;
      this.#refuse(profile, doubtfulNumber, reason);
    }
    profile.mark = mark ?? (doubtfulNumber && borrowed) ?? ".";
    // 12,5 may be a list of two, and 192.168.100.200 an address.
    if (!known && needsMark[","] && !(commasAreUsual && fileMark === ",")) {
      this.#keepAsText(
        profile,
        needsMark[","],
        "is a number only if the decimal mark is a comma. If it is, give --decimal ,",
      );
    }
  }
}
