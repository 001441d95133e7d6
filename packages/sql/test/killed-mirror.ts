// Mirrors a table, and dies by SIGKILL as soon as a statement that starts with the given text has run.
import { Engine } from "../src/duckdb/engine.ts";
import { mirror } from "../src/index.ts";

const [location, into, lastStatement] = process.argv.slice(2);
const { run } = Engine.prototype;
Engine.prototype.run = async function (request, read) {
  const result = await run.call(this, request, read);
  if (request.sql.startsWith(lastStatement)) process.kill(process.pid, "SIGKILL");
  return result;
};
await mirror(location, { into });
