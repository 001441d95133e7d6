import { exercise } from "./exercise.js";

export default {
  async fetch(request) {
    if (request.method !== "POST") return new Response("ready");
    const report = await exercise(await request.json()).catch((error) => ({ error: error.stack }));
    return Response.json(report);
  },
};
