const FORMATS = [
  "base",
  "columnar",
  "deletion-vectors",
  "delta-protocol",
  "expressions",
  "parquet",
  "storage",
  "zorder",
];

/** The packages that each package may import. */
export const MAY_USE = {
  base: [],
  columnar: ["base"],
  "deletion-vectors": ["base"],
  storage: ["base"],
  zorder: ["base"],
  native: ["base"],
  parquet: ["base", "columnar"],
  expressions: ["base", "columnar"],
  "delta-protocol": ["base", "columnar"],
  catalog: ["base", "columnar", "delta-protocol", "storage"],
  iceberg: ["base", "columnar", "delta-protocol"],
  table: [...FORMATS, "native", "catalog", "iceberg"],
  import: ["base", "columnar", "native", "parquet", "storage"],
  sql: [...FORMATS, "native", "table", "import"],
  kit: [...FORMATS, "table"],
  explorer: [...FORMATS, "table"],
  cli: [...FORMATS, "native", "catalog", "explorer", "table", "import", "sql"],
};

/**
 * Every folder and top-level file of a package, lowest first. Each may import only those before it. `NAME/*` stands
 * for what a folder holds, none of which may import another. A package that is not here may order its folders as it
 * likes, as long as no two import each other.
 */
export const FOLDER_ORDER = {
  table: [
    "version.ts",
    "support",
    "typed",
    "log-access",
    "context.ts",
    "scratch",
    "log",
    "scan",
    "write",
    "commit",
    "edit",
    "layout",
    "operations/*",
    "workflows/*",
    "api",
    "index.ts",
  ],
};
