const FORMATS = ["delta", "parquet", "csv", "json"] as const;
export type Format = (typeof FORMATS)[number];

export function isFormat(word: string): word is Format {
  return FORMATS.includes(word as Format);
}

/** A registered name, or what delta.`path` and its like say. */
export type TableName = { readonly name: string } | { readonly format: Format; readonly location: string };

/** A version's number, or a time. */
export type Point = number | string | Date;

/** What `VERSION AS OF` or `TIMESTAMP AS OF` says. */
export type AsOf = { readonly version: number } | { readonly timestamp: string | Date };

/** A table as a query names it. */
export interface Mention {
  readonly table: TableName;
  readonly at?: AsOf | undefined;
  readonly changes?: { readonly from: Point; readonly to: Point | undefined } | undefined;
}

/** A table as `table_changes` names it: by its registered name, as delta.`path`, or by its path. */
export function tableInText(text: string): TableName {
  const path = /^delta\.`(.+)`$/is.exec(text)?.[1]?.replaceAll("``", "`") ?? (/[\\/]/.test(text) ? text : undefined);
  return path === undefined ? { name: text } : { format: "delta", location: path };
}
