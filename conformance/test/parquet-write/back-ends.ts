import { loadNative } from "@varve/native";
import type { ParquetKernels } from "@varve/parquet";

export interface BackEnd {
  readonly name: string;
  readonly kernels: ParquetKernels | undefined;
}

/** TypeScript, and the addon where it is built. In CI it must be. */
export function backEnds(): BackEnd[] {
  const status = loadNative();
  const typescript = { name: "TypeScript", kernels: undefined };
  if (status.kernels !== undefined) return [typescript, { name: "the addon", kernels: status.kernels }];
  if (process.env.CI === "true" || process.env.VARVE_REQUIRE_NATIVE === "1") throw new Error(status.reason);
  return [typescript];
}
