import { Command } from "commander";
import { checkFeatureTables, featuresIn } from "../old-tables/check.ts";
import { varveAt, writeFeatureTables } from "../old-tables/write.ts";

const command: Command = new Command("npm run old-tables --");

command
  .command("write <commit> <folder>")
  .description("write one small table per feature with the Varve of a commit")
  .action(async (commit: string, folder: string) => writeFeatureTables(await varveAt(commit), folder));

command
  .command("check <folder>")
  .description("open those tables whole with the working tree's Varve")
  .action(async (folder: string) => {
    const problems = await checkFeatureTables(folder);
    for (const [feature, problem] of problems) console.error(`${feature}: ${problem}`);
    const total = (await featuresIn(folder)).length;
    console.log(`${total - problems.size} of ${total} tables open whole.`);
    if (problems.size > 0) process.exitCode = 1;
  });

await command.parseAsync();
