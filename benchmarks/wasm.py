"""The page's WebAssembly, in Node.js, against native code on one thread."""

import subprocess
from math import inf

import measure
from programs import difference

TURNS = 5
SCORE = "function: score R:s { result: (R >= 8) - (R = 1) } output [score 80d10]"
DUEL = "function: A:s on B:s { T: 0 loop I over {1..#A} { T: T + (I@A > I@B) } result: T } output [6d6 on 6d6]"
PROGRAMS = {
    "Exact 1000d6, halved": "output 1000d6 / 2",
    "Floating 1000000d6": "output 1000000d6",
    "`[highest 20 of 100d20]`": "output [highest 20 of 100d20]",
    "Two questions to 80d10": SCORE,
    "6d6 against 6d6, rank by rank": DUEL,
    "A pool: `largest_set(50d10)`": "Largest set: largest_set(50d10)",
    "A pool: `pairs(12d6 > 11d6)`": "Pairs won: pairs(12d6 > 11d6)",
    "A game: Risk, 100 against 100": (measure.HERE / "games/risk.oddly").read_text(),
}


def in_node(program: str) -> measure.Run[bytes]:
    command = ["node", str(measure.HERE / "wasm.mjs")]
    printed = subprocess.run(command, input=program.encode(), check=True, stdout=subprocess.PIPE).stdout
    seconds, _, report = printed.partition(b"\n")
    return measure.Run(float(seconds), 0, report)


def row(name: str, program: str) -> list[str]:
    """The two builds take turns, so that a slow spell of the machine falls on both."""
    native, wasm = inf, inf
    for _ in range(TURNS):
        natively, in_wasm = measure.rust("program", program), in_node(program)
        measure.check(not difference(in_wasm.answer, natively.answer["json"].encode()), f"the builds agree on {name}")
        native, wasm = min(native, natively.seconds), min(wasm, in_wasm.seconds)
    return [name, measure.duration(native), measure.duration(wasm), measure.ratio(wasm / native)]


def run() -> None:
    subprocess.run([measure.HERE.parent / "scripts/build-js"], check=True)
    rows = [row(name, program) for name, program in PROGRAMS.items()]
    measure.table("WebAssembly against native", ["Work", "Native", "WebAssembly", "Slower by"], rows)
