import { loadNative, loadWasm } from "@varve/native";
import type { ParquetKernels } from "@varve/parquet";

export interface BackEnd {
  readonly name: string;
  readonly kernels: ParquetKernels | undefined;
}

const others = { "the addon": loadNative(), WebAssembly: await loadWasm() };

/** TypeScript, and the others where they are built. In CI they must be. */
export function backEnds(): BackEnd[] {
  const found: BackEnd[] = [{ name: "TypeScript", kernels: undefined }];
  for (const [name, { kernels, reason }] of Object.entries(others)) {
    if (kernels !== undefined) found.push({ name, kernels });
    else if (process.env.CI === "true" || process.env.VARVE_REQUIRE_NATIVE === "1") throw new Error(reason);
  }
  return found;
}
