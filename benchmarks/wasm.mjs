// Times the page's engine on the text on standard input, and prints the seconds and the report's JSON.
import { readFileSync } from "node:fs";
import { Engine, initSync } from "../js/dist/workbench.js";

initSync({ module: readFileSync(new URL("../js/engine/oddly_wasm_bg.wasm", import.meta.url)) });
const problem = JSON.stringify({ text: readFileSync(0, "utf8"), language: "anydice", dialect: "default", sweep: "", fractions: false });
const engine = new Engine();
let best = Infinity;
for (let run = 0; run < 5; run++) {
  const start = performance.now();
  engine.solve(problem);
  best = Math.min(best, performance.now() - start);
}
console.log(best / 1000);
console.log(engine.render("json", JSON.stringify({ view: "normal", arrangement: "side-by-side", fractions: false })));
