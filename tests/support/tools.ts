import { spawnSync } from "node:child_process";

/** Whether verify.sh can run here. `npm test` needs only Node, so its tests are skipped where it cannot; CI insists. */
export const HAS_SHELL_TOOLS =
  spawnSync("bash", ["-c", "shopt -s globstar && jq -n --rawfile x /dev/null 1 && sha256sum --version"]).status === 0 ||
  Boolean(process.env.RUNLEDGER_REQUIRE_TOOLS);
