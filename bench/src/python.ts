import { delimiter, join } from "node:path";
import { repositoryRoot } from "@varve/conformance/cache";
import { PeerServer } from "@varve/conformance/peer-server";
import { installPeers, peerEnvironment, pythonSources } from "@varve/conformance/python";

export const benchPython: string = join(repositoryRoot, "bench", "python");

export const pythonEnvironment: NodeJS.ProcessEnv = {
  ...peerEnvironment,
  PYTHONPATH: [benchPython, pythonSources].join(delimiter),
};

/** Makes the data and judges the results. It is idle while a clock runs. */
export const judge: PeerServer = new PeerServer("bench-judge", async (stateFile) => ({
  program: await installPeers(),
  args: ["-m", "varve_peers.delta_rs", stateFile],
  env: pythonEnvironment,
}));

/** Calls `varve_bench.MODULE.NAME(folder, ...args)`. */
export function callPython<Result>(module: string, name: string, folder: string, ...args: unknown[]): Promise<Result> {
  const source = `
from importlib import import_module
from pathlib import Path
module, name, folder, args = input
result = getattr(import_module(f"varve_bench.{module}"), name)(Path(folder), *args)`;
  return judge.request(source, [module, name, folder, args]);
}
