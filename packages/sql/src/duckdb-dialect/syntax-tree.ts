import { VarveError } from "@varve/base";
import type { Engine } from "../duckdb/engine.ts";

/** What Varve reads of DuckDB's serialized syntax. Null and empty members are left out, empty text included. */
export interface SyntaxNode {
  readonly type?: string;
  readonly class?: string;
  readonly alias?: string;
  readonly sample?: object;

  /** In bytes. */
  readonly query_location?: number;
  readonly query_location_length?: number;

  readonly cte_map?: {
    readonly map?: readonly { readonly key: string; readonly value: { readonly query_node: SyntaxNode } }[];
  };
  readonly select_list?: readonly SyntaxNode[];
  readonly relation_name?: string;
  readonly replace_list?: readonly { readonly key: string }[];
  readonly subquery?: { readonly node: SyntaxNode };
  readonly from_table?: SyntaxNode;
  readonly group_sets?: object;
  readonly where_clause?: SyntaxNode;

  readonly table_name?: string;
  readonly schema_name?: string;
  readonly column_name_alias?: readonly string[];
  readonly at_clause?: object;
  readonly function?: SyntaxNode;
  readonly join_type?: string;
  readonly ref_type?: string;
  readonly using_columns?: readonly string[];

  readonly left?: SyntaxNode;
  readonly right?: SyntaxNode;
  readonly child?: SyntaxNode;
  readonly children?: readonly SyntaxNode[];
  readonly input?: SyntaxNode;
  readonly lower?: SyntaxNode;
  readonly upper?: SyntaxNode;
  readonly function_name?: string;
  readonly arguments?: readonly { readonly expression: SyntaxNode }[];
  readonly column_names?: readonly string[];
  readonly literal?: { readonly kind: string; readonly text?: string };
  readonly identifier?: string;
  readonly type_expr?: { readonly type_name?: string; readonly children?: readonly object[] };
}

interface Serialized {
  readonly error: boolean;
  readonly error_type?: string;
  readonly error_message?: string;
  readonly statements?: readonly object[];
}

/** The nodes of a tree, its root first. */
export function nodesOf(value: unknown, nodes: SyntaxNode[] = []): SyntaxNode[] {
  if (typeof value !== "object" || value === null) return nodes;
  if ("type" in value) nodes.push(value as SyntaxNode);
  for (const inner of Object.values(value)) nodesOf(inner, nodes);
  return nodes;
}

/** Every node of a query, its root first, or undefined if DuckDB can parse it but not serialize it, as with PIVOT. */
export async function parseQuery(engine: Engine, sql: string, signal?: AbortSignal): Promise<SyntaxNode[] | undefined> {
  const request = {
    sql: "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)",
    parameters: [sql],
    signal,
  };
  const text = await engine.run(request, async (result) => String((await result.getRows())[0]![0]));
  // DuckDB writes a double that has overflowed as Infinity, which is not JSON.
  const parsed: Serialized = JSON.parse(text.replace(/("value":)-?(?:Infinity|NaN)\b/g, "$1null"));
  if (!parsed.error) return nodesOf(parsed.statements);
  if (parsed.error_type === "not implemented") return undefined;
  throw new VarveError("SYNTAX_ERROR", `The query is not valid in DuckDB's dialect: ${parsed.error_message}.`);
}
