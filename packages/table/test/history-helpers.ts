export const FEED = { "delta.enableChangeDataFeed": "true" };
export const VECTORS = { "delta.enableDeletionVectors": "true" };
export const MAPPED = { "delta.columnMapping.mode": "name" };
export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** Rows as sorted text, to compare them as multisets. */
export const bag = (rows) => rows.map((row) => Object.values(row).map(String).join(" ")).sort();

/** Changed rows as sorted "version type values". */
export const changed = (rows) =>
  bag(
    rows.map(({ _commit_version, _change_type, _commit_timestamp, ...row }) => ({
      _commit_version,
      _change_type,
      ...row,
    })),
  );

/** Gives whole numbers below a limit, the same ones for the same seed. */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export const SCHEMA = "id int, p string, v int";

export const LAYOUTS = {
  plain: { properties: {} },
  partitioned: { properties: {}, partitionBy: ["p"] },
  vectors: { properties: VECTORS },
  "mapped and partitioned, with vectors": { properties: { ...VECTORS, ...MAPPED }, partitionBy: ["p"] },
};

/** Applies one random operation to a table of SCHEMA, and adds the rows it should then hold to `versions`. */
export async function randomStep(table, versions, random) {
  const rows = versions.at(-1);
  const fresh = () =>
    Array.from({ length: 1 + random(8) }, () => ({ id: random(12), p: ["a", "b %", null][random(3)], v: random(2) }));
  const [id, added, old] = [random(4), fresh(), random(versions.length)];
  const hit = (row) => row.id % 4 === id;
  const where = `id % 4 = ${id}`;
  const append = () => [table.append(added), [...rows, ...added]];
  const steps = [
    append,
    append,
    append,
    () => [table.delete({ where }), rows.filter((row) => !hit(row))],
    () => [
      table.update({ where, set: { v: "v + 1" } }),
      rows.map((row) => (hit(row) ? { ...row, v: row.v + 1 } : row)),
    ],
    () => [table.update({ where, set: { p: "'a'" } }), rows.map((row) => (hit(row) ? { ...row, p: "a" } : row))],
    () => [table.overwrite(added.filter(hit), { where }), [...rows.filter((row) => !hit(row)), ...added.filter(hit)]],
    () => [table.optimize(), rows],
    () => [table.restore({ version: old }), versions[old]],
  ];
  const [running, next] = steps[random(steps.length)]();
  if ((await running).committed) versions.push(next);
}

/** Applies changed rows to a sorted multiset, and throws if one removes a row that is not there. */
export function replay(state, changes) {
  const next = [...state];
  const textOf = ({ id, p, v }) => bag([{ id, p, v }])[0];
  const isGain = (row) => ["insert", "update_postimage"].includes(row._change_type);
  for (const row of changes.filter((change) => !isGain(change))) {
    const at = next.indexOf(textOf(row));
    if (at < 0) throw new Error(`No row "${textOf(row)}" is there to remove.`);
    next.splice(at, 1);
  }
  return [...next, ...changes.filter(isGain).map(textOf)].sort();
}
