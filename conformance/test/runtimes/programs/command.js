import { exercise } from "./exercise.js";

async function main() {
  const reports = [];
  for (const job of JSON.parse(process.env.JOBS)) reports.push(await exercise(job));
  console.log(JSON.stringify(reports));
}

main();
