// The page of `varve explore`, which asks its server for everything.
import type { Source } from "../contract.ts";
import { mountExplorer } from "./mount.ts";

async function ask<Answer>(name: string, query: object, signal: AbortSignal): Promise<Answer> {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const response = await fetch(`${name}?${new URLSearchParams(given)}`, { signal }).catch((cause: unknown) => {
    throw new Error("The server does not answer. Is varve explore still running?", { cause });
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const server: Source = {
  overview: (signal) => ask("overview", {}, signal),
  view: (query, signal) => ask("view", query, signal),
  changes: (version, signal) => ask("changes", { version }, signal),
};

mountExplorer(server);
