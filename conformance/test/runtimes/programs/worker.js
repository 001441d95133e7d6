import { wasmKernels } from "varve/native";
import module from "varve/native/kernels.wasm";
import { exercise } from "./exercise.js";

export default {
  async fetch(request) {
    if (request.method !== "POST") return new Response("ready");
    const job = await request.json();
    for (const options of [job.sourceOptions, job.targetOptions]) options.kernels = wasmKernels({ module });
    const report = await exercise(job).catch((error) => ({ error: error.stack }));
    return Response.json(report);
  },
};
