// Makes a table of simulated buoy readings: six daily appends that each cover the whole sea, then a Z-order.
import { createTable } from "varve";

const ROWS_PER_DAY = 4000;
const round = (value, digits) => Number(value.toFixed(digits));

function reading(index) {
  // Steps of irrational size spread the points evenly, with no random numbers.
  const lon = -60 + 60 * ((index * 0.7548776662) % 1);
  const lat = 20 + 40 * ((index * 0.569840291) % 1);
  return {
    lon: round(lon, 3),
    lat: round(lat, 3),
    buoy: `B-${String(index % 997).padStart(3, "0")}`,
    day: `2026-03-0${1 + Math.floor(index / ROWS_PER_DAY)}`,
    celsius: round(34 - lat / 2.2 + Math.sin(lon / 7), 1),
    wave_m: index % 9 === 0 ? null : round(lat / 18 + Math.cos(index), 2),
  };
}

const [folder = "dist/buoys"] = process.argv.slice(2);
const table = await createTable(folder, {
  ifNotExists: true,
  schema: "lon double, lat double, buoy string, day date, celsius double, wave_m double",
});
if (table.creation === undefined) {
  console.log(`There is a table at ${folder} already. Delete it to make the sample again.`);
  process.exit(0);
}
for (let day = 0; day < 6; day++) {
  await table.append(Array.from({ length: ROWS_PER_DAY }, (_, row) => reading(day * ROWS_PER_DAY + row)));
}
await table.optimize({ zOrderBy: ["lon", "lat"], targetSize: 10_000 });
