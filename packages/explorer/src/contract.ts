// What the page shows, as plain JSON, so that it can be worked out in the browser or by a server.

export interface Overview {
  readonly location: string;
  readonly kind: "table" | "parquet";
  /** Newest first. A Parquet file has none. */
  readonly commits: readonly {
    readonly version: number;
    readonly operation: string;
    readonly timestamp: string;
    readonly summary: string;
  }[];
}

export interface Query {
  /** The latest by default. */
  readonly version?: number | undefined;
  readonly where?: string | undefined;
  /** The columns to plot. */
  readonly x?: string | undefined;
  readonly y?: string | undefined;
}

export interface ShownColumn {
  readonly name: string;
  readonly type: string;
  /** Absent where it cannot be plotted. */
  readonly scale?: "number" | "date" | "time" | undefined;
}

export interface Rows {
  readonly columns: readonly ShownColumn[];
  /** Each cell as text, or null. */
  readonly cells: readonly (readonly (string | null)[])[];
  readonly hasMore: boolean;
}

/** The least and the greatest value, with times as epoch milliseconds; null where they are not known. */
export type Span = readonly [number, number] | null;

/** A data file, or a row group of a lone Parquet file. */
export interface Part {
  readonly name: string;
  readonly bytes: number;
  readonly rows: number | null;
  /** Whether the filter must read it. */
  readonly isRead: boolean;
  readonly x: Span;
  readonly y: Span;
}

export interface View {
  readonly version: number | undefined;
  readonly rows: Rows;
  readonly axes: readonly ShownColumn[];
  /** Those that are read come first. Of a large table, only some are here. */
  readonly parts: readonly Part[];
  readonly totals: {
    readonly parts: number;
    readonly bytes: number;
    readonly readParts: number;
    readonly readBytes: number;
  };
}

/** What one commit did. */
export interface Changes {
  readonly facts: readonly (readonly [name: string, value: string])[];
  /** Absent where the version before it cannot be read. */
  readonly rows?: Rows | undefined;
}

export interface Source {
  overview(signal: AbortSignal): Promise<Overview>;
  view(query: Query, signal: AbortSignal): Promise<View>;
  changes(version: number, signal: AbortSignal): Promise<Changes>;
}
