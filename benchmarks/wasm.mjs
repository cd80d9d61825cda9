// Times the page's engine on the text on standard input, and prints the seconds and the report's JSON.
import { readFileSync } from "node:fs";
import { Engine, initSync } from "../js/dist/workbench.js";

const BUDGET_MS = 500;
/** Node.js runs WebAssembly unoptimised at first. */
const FEWEST_RUNS = 5;

initSync({ module: readFileSync(new URL("../js/engine/oddly_wasm_bg.wasm", import.meta.url)) });
const problem = JSON.stringify({ text: readFileSync(0, "utf8"), language: "auto", dialect: "default", sweep: "", fractions: false });
const engine = new Engine();
let best = Infinity;
const end = performance.now() + BUDGET_MS;
for (let run = 0; run < FEWEST_RUNS || performance.now() < end; run++) {
  const start = performance.now();
  engine.solve(problem);
  best = Math.min(best, performance.now() - start);
}
console.log(best / 1000);
console.log(engine.render("json", JSON.stringify({ view: "normal", arrangement: "side-by-side", fractions: false })));
