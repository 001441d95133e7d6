import { checkOptions } from "@varve/base";
import { REQUEST_OPTIONS } from "@varve/storage/requests";
import type { Catalog } from "./contract.ts";
import { GlueCatalog } from "./glue/glue-catalog.ts";
import { GLUE_OPTIONS, type GlueSettings } from "./glue/sign-in.ts";
import { schemeOf } from "./names.ts";
import { UNITY_OPTIONS, type UnitySettings } from "./unity/sign-in.ts";
import { UnityCatalog } from "./unity/unity-catalog.ts";

/** One object may hold the settings of both kinds of catalog. Each takes its own. */
export type CatalogSettings = UnitySettings & GlueSettings;

/** The client for a name that starts with `uc://` or `glue://`. It sends no request. */
export function openCatalog(name: string, settings: CatalogSettings = {}): Catalog {
  checkOptions("catalog", settings, [...UNITY_OPTIONS, ...GLUE_OPTIONS, "env", ...REQUEST_OPTIONS]);
  const without = (others: readonly string[]): CatalogSettings =>
    Object.fromEntries(Object.entries(settings).filter(([option]) => !others.includes(option)));
  return schemeOf(name) === "uc" ? new UnityCatalog(without(GLUE_OPTIONS)) : new GlueCatalog(without(UNITY_OPTIONS));
}
