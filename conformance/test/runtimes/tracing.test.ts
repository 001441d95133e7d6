import { context } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { MemoryStore } from "@varve/storage";
import { createTable } from "@varve/table";
import { expect, test } from "vitest";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

test("operations and their requests are spans of OpenTelemetry's, and hold no value", async () => {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const options = { storage: new MemoryStore(), tracer: provider.getTracer("test"), partitionBy: ["email"] };
  const table = await createTable("t", { schema: "id int, email string", ...options });
  await table.append([
    { id: 1, email: "secret1" },
    { id: 2, email: "secret2" },
  ]);
  await table.delete({ where: "email = 'secret1'" });
  await expect(table.append([{ id: "secret3" }])).rejects.toThrow("secret3");
  for await (const _ of table.scan()) break;
  const writer = table.writer();
  await writer.write({ id: 3, email: "secret4" }).then(() => writer.close());
  await provider.forceFlush();

  const spans = exporter.getFinishedSpans();
  const named = (name) => spans.filter((span) => span.name === `varve.${name}`);
  const childrenOf = (parent) =>
    spans.filter((span) => span.parentSpanContext?.spanId === parent.spanContext().spanId).map(({ name }) => name);
  const [appended, refused] = named("append");
  expect(appended.attributes).toMatchObject({ "varve.version": 1, "varve.numOutputRows": 2 });
  expect(childrenOf(appended)).toEqual(expect.arrayContaining(["varve.store.upload", "varve.store.putIfAbsent"]));
  expect([refused.status.code, refused.attributes["error.type"]]).toEqual([2, "INVALID_VALUE"]);
  expect(childrenOf(named("scan")[0])).toContain("varve.store.getRange");
  expect(["create", "delete", "writer.commit"].map((name) => named(name).length)).toEqual([1, 1, 1]);
  expect(
    JSON.stringify(spans.map(({ name, attributes, status, events }) => [name, attributes, status, events])),
  ).not.toContain("secret");
});
