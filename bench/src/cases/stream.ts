import { createTable } from "@varve/table";
import { type Case, type Cases, EVENT_LOOP_LIMIT_MS, type Run } from "../case.ts";
import { scaled } from "../datasets.ts";

const SCHEMA = `id long not null, at timestamp, kind string, visitor struct<id: long, country: string>,
  items array<struct<sku: string, quantity: int>>, amount double`;
const KINDS = ["view", "click", "cart", "purchase"];
const COUNTRIES = ["NO", "JP", "NG", "BR", "IE"];
const START = Date.UTC(2026, 0, 1);

/** One in a hundred is bad, each time in one of four ways. Making the events is part of the time. */
function eventAt(id: number): object {
  const event = {
    id,
    at: new Date(START + id),
    kind: KINDS[id % 4],
    visitor: { id: (id * 7919) % 100_003, country: COUNTRIES[id % 5] },
    items: [
      { sku: `sku-${id % 5000}`, quantity: id % 7 },
      { sku: `sku-${id % 13}`, quantity: 1 },
    ],
    amount: (id % 1000) / 4,
  };
  if (id % 100 !== 99) return event;
  return {
    ...event,
    ...[{ id: null }, { at: "soon" }, { items: [{ quantity: 1.5 }] }, { unknown: 1 }][((id / 100) | 0) % 4],
  };
}

async function streamEvents({ folder, options, params, time, figures }: Run): Promise<void> {
  const count = Number(params.count);
  const table = await createTable(folder, { schema: SCHEMA, ...options });
  const peaks = [0, 0, 0, 0, 0];
  const before = process.cpuUsage();
  await time(async () => {
    const writer = table.writer({ appId: "bench", onBadRow: () => {} });
    for (let offset = 0; offset < count; offset++) {
      await writer.write(eventAt(offset), { offset });
      if (offset % Math.ceil(count / 500) !== 0) continue;
      const fifth = Math.floor((offset * 5) / count);
      peaks[fifth] = Math.max(peaks[fifth]!, process.memoryUsage.rss());
    }
    await writer.close();
  });
  const { user, system } = process.cpuUsage(before);
  figures.cpuPerEvent = (user + system) / count;
  figures.growth = peaks[4]! / peaks[1]!;
}

function streamOf(name: string, count: number, limits: Case["limits"]): Case {
  const sql = `SELECT i AS id, to_timestamp(${START / 1000}) + to_milliseconds(i) AS "at", ${JSON.stringify(KINDS).replaceAll('"', "'")}[i % 4 + 1] AS kind,
    {id: i * 7919 % 100003, country: ${JSON.stringify(COUNTRIES).replaceAll('"', "'")}[i % 5 + 1]} AS visitor,
    [{sku: 'sku-' || i % 5000, quantity: (i % 7)::INT}, {sku: 'sku-' || i % 13, quantity: 1}] AS items, i % 1000 / 4 AS amount
    FROM range(${count}) AS events(i) WHERE i % 100 != 99`;
  return { name, inputs: {}, params: { count }, varve: streamEvents, peers: [], check: { kind: "table", sql }, limits };
}

const LIMITS = { cpuPerEvent: 1e6 / 300_000, eventLoopMs: EVENT_LOOP_LIMIT_MS };

export const streamCases: Cases = (size) => [streamOf("writer", scaled(2_000_000, size, 5000), LIMITS)];

export const longStreamCases: Cases = (size) => [
  streamOf("memory-writer", scaled(10_000_000, size, 5000), { ...LIMITS, growth: 1.25 }),
];
