// npm runs this before it packs the repository, which is also how it installs from a git URL.
import { main } from "./lib/shell.mjs";
import { build } from "./lib/steps.mjs";

const { VARVE_BUILDING, npm_command, npm_config_user_agent = "" } = process.env;
const isWorkspaceInstall = npm_config_user_agent.startsWith("pnpm/") && !["pack", "publish"].includes(npm_command);

if (VARVE_BUILDING === undefined && !isWorkspaceInstall) {
  // Under `npm install --global`, these would send the build's own tools to the global folder too.
  for (const name of Object.keys(process.env)) {
    if (/^npm_config_(global|prefix|location|dry_run)$/i.test(name)) delete process.env[name];
  }
  main(() => build());
}
