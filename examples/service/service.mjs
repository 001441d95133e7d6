// A service that ingests events, serves lookups and erases a user. Usage: node service.mjs TABLE [PORT]
//
//   POST   /events            a JSON array of events; it answers once they are committed
//   GET    /users/ID/events   the newest first, 20 at a time; ?after=CURSOR gives the next page
//   DELETE /users/ID          erases them from the table's files and its log
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createTable, hasCode, sql } from "varve";

const [location = "./events", port = "8080"] = process.argv.slice(2);

const table = await createTable(location, {
  schema: "id string not null, user_id long not null, at timestamp not null, kind string, rest variant",
  properties: { "delta.enableDeletionVectors": "true" },
  ifNotExists: true,
});

// With a key, a client that sends an event again replaces it. Fields that have no column are kept in `rest`.
const writer = table.writer({ key: "id", overflowColumn: "rest" });
writer.closed.catch((error) => {
  console.error(error);
  process.exit(1);
});

async function ingest(request) {
  const events = await json(request);
  // One write takes all of them or none. Requests that flush at about the same time share a commit.
  await writer.write(events);
  await writer.flush();
  return { written: [events].flat().length };
}

function lookUp(user, after) {
  return table.scan({ where: sql`user_id = ${user}`, orderBy: "at desc", limit: 20, after, convert: "json" }).page();
}

async function erase(user) {
  await writer.flush();
  const { rows } = await table.erase({ where: sql`user_id = ${user}`, confirm: true });
  return { erased: rows };
}

function route(request) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const [, user, events] = /^\/users\/(\d{1,18})(\/events)?$/.exec(pathname) ?? [];
  if (request.method === "POST" && pathname === "/events") return ingest(request);
  if (request.method === "GET" && events) return lookUp(BigInt(user), searchParams.get("after") ?? undefined);
  return request.method === "DELETE" && user && !events ? erase(BigInt(user)) : undefined;
}

const isClientsFault = (error) =>
  error instanceof SyntaxError ||
  hasCode(error, "INVALID_VALUE", "NOT_NULL_VIOLATION", "INVALID_OPTION", "VERSION_NOT_FOUND");

const server = createServer(async (request, response) => {
  const send = (status, body) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  try {
    const answer = await route(request);
    send(answer ? 200 : 404, answer ?? { error: "There is no such route." });
  } catch (error) {
    if (isClientsFault(error)) return send(400, { error: error.message });
    console.error(error);
    send(500, { error: "The request failed." });
  }
});

// It has no sign-in of its own, so it listens on loopback alone.
await once(server.listen(Number(port), "127.0.0.1"), "listening");
console.log(`http://127.0.0.1:${server.address().port}`);

await Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
await once(server.close(), "close");
await writer.close();
