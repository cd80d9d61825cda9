//! Turns the fuzzer's bytes into well-formed text, which reaches further into the evaluators than raw text does.

/// For each capital letter after a `$`, what it can stand for. The first choice must come to an end.
pub type Grammar = &'static [(char, &'static [&'static str])];

const SMALL: &[&str] = &["2", "1", "3", "4", "5", "6", "0", "8", "10"];
const NUMBER: &[&str] = &[
    "$S",
    "$S",
    "$S",
    "$S",
    "$S",
    "20",
    "100",
    "1000",
    "1000000",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
];

pub const NOTATION: Grammar = &[
    (
        'R',
        &[
            "$E",
            "let p = $D; $E",
            "let p = $P; let q = $E; $E",
            "$E vs $E",
            "if $B then \"a\" else \"b\"",
            "$B",
            "let p = $P; let q = $E; $E given $B",
            "let p = $P; let q = $E; $W",
            "def f(p, fresh q) = $E; let p = $P; f($P, $E) + f(p, $E)",
            "def h(p, q) = if $B then $E else $E + h($P, $E); h($P, 3)",
            "def h(p, q) = if q < 1 then $E else best($E, $E - h(p, q - d2 + 1), max($E, h($P, q - 1))); h($P, 2)",
            "def g(p, q) = $P; let p = $P; let q = $E; $Q(g($P, $E)) + $E",
        ],
    ),
    (
        'P',
        &[
            "$Sd$I",
            "p",
            "$D",
            "cards{$Y}",
            "draw($P, $E)",
            "join($P, $P)",
            "without($P, $P)",
            "highest($P, $E)",
            "only($P $C $E)",
            "repeat($S, $E)",
            "each($E for q in $P)",
            "each($E for p, q in $P if $B)",
            "each($E for q in 1..$E)",
            "(if $B then $P else $P)",
        ],
    ),
    ('Q', &["size", "distinct", "largest_set", "sets", "longest_run", "highest", "lowest"]),
    ('W', &["{a: $E, b: $E}", "{}", "$Sd{{a: $V}, {b: $V}: $S}", "$W + $W", "$W - $W", "repeat($E, $W)", "{a: \"x\"}"]),
    ('Y', &["$V", "$S..$N", "$V: $N, $Y", "\"a\", $Y", "{a: $S, b: $S}: $S, $Y", "1/2, $Y"]),
    (
        'E',
        &[
            "$D",
            "$N",
            "$E + $E",
            "$E - $E",
            "($E) $O ($E)",
            "(-$E)",
            "($B)",
            "(if $B then $E else $E)",
            "$F($E)",
            "min($E, $E)",
            "max($E, $E)",
            "repeat($E, $E)",
            "rounds($E, $E)",
            "p",
            "q",
            "n",
            "highest(p, $S)",
            "lowest(p, $E)",
            "nth(p, $S)",
            "count(p $C $S)",
            "$Q($P)",
            "$P",
            "count($P $C $E)",
            "pairs($P $C $P)",
            "($W).a",
            "best($E, $E)",
            "worst($E for p in subsets($P))",
        ],
    ),
    ('B', &["($E) $C ($E)", "($B) and ($B)", "($B) or ($B)", "not ($B)"]),
    ('D', &["$Nd$I$M", "$Sd$I$M", "($E)d$I$M", "{$E, $E}$G", "{$E, $E, $E}$G", "{$Sd$I$M+$Sd$I$M}$G"]),
    ('I', &["6", "$N", "$S", "F", "($E)", "{$V,$V}", "{$V,$V,$V,$V}", "{$Y}"]),
    ('V', &["$S", "$N", "-$N"]),
    ('M', &["", "$A$X$L$G", "$G", "$X$G", "$G$X", "$G$A"]),
    ('A', &["", "ro$T", "rr$T", "r$T", "r$S$T"]),
    ('X', &["", "!", "!!", "!p", "!!p", "!$T", "!!$T", "xo$T", "ra$S", "x$S$T", "e$T"]),
    ('L', &["", "min$S", "max$S"]),
    ('G', &["", "kh$N$G", "kl$S$G", "dh$S$G", "dl$S$G", "k>$S$G", "p$S$G", "cs$T", "cf$T", "cs>=$Sf$S"]),
    ('T', &["=$S", "<=$S", ">=$S", ">$S", "<>$S"]),
    ('O', &["*", "/", "//", "%", "**"]),
    ('C', &[">=", "<", "=", "!=", ">", "<="]),
    ('F', &["floor", "ceil", "round", "abs"]),
    ('N', NUMBER),
    ('S', SMALL),
];

pub const ANYDICE: Grammar = &[
    (
        'R',
        &[
            "A:2 B:{3,1} C:$D output $E",
            "A:2 B:3 C:1 function: f A$T { $Bresult: $E } $Goutput [f $D] output $E",
            "A:2 B:3 C:1 function: f A$T { $Bresult: $E } function: g A$T B$T { $Bresult: $E } $Goutput [g $D $D]",
        ],
    ),
    ('T', &[":s", ":n", ":d", ""]),
    ('B', &["", "$V: $E $B", "if $E { $B} else { $B} $B", "if $E { result: $E } $B", "loop C over $Q { $B} $B"]),
    (
        'G',
        &[
            "",
            "$V: $E $G",
            "loop C over $Q { output $E named \"[C] [A]\" } $G",
            "set \"explode depth\" to $N $G",
            "set \"position order\" to \"lowest first\" $G",
            "set \"maximum function depth\" to $N $G",
        ],
    ),
    (
        'E',
        &[
            "$V",
            "$N",
            "$D",
            "$Q",
            "($E $O $E)",
            "($V $O $S)",
            "($S@$V)",
            "($Q@$E)",
            "(-$E)",
            "(!$E)",
            "(#$E)",
            "[f $E]",
            "[g $E $E]",
            "[$U $E]",
            "[$K $E of $E]",
            "[highest of $E and $E]",
            "[lowest $S of $E and $E]",
            "[count $E in $E]",
            "[$E contains $E]",
        ],
    ),
    ('D', &["$Sd6", "$Sd$S", "$Nd$N", "$Sd$Q", "(($E)d($E))"]),
    ('Q', &["{1..3}", "{}", "{$P}", "{$P, $P}", "{$P, $P, $P}"]),
    ('P', &["$N", "-$N", "$E", "$S..$N", "$E..$E", "$E:$N"]),
    ('O', &["+", "-", "*", "/", "^", "&", "|", "=", "!=", "<", ">", "<=", ">=", "@"]),
    ('U', &["absolute", "explode", "maximum of", "reverse", "sort"]),
    ('K', &["highest", "lowest", "middle"]),
    ('V', &["A", "B", "C"]),
    ('N', NUMBER),
    ('S', SMALL),
];

/// A text of the grammar, with a byte for each choice.
pub fn text(grammar: Grammar, choices: &[u8]) -> String {
    let (mut text, mut rest, mut choices) = (String::new(), vec!['R', '$'], choices.iter());
    while let Some(letter) = rest.pop() {
        if letter != '$' {
            text.push(letter);
            continue;
        }
        let name = rest.pop();
        let forms = grammar.iter().find(|rule| Some(rule.0) == name).unwrap().1;
        rest.extend(forms[choices.next().map_or(0, |choice| usize::from(*choice) % forms.len())].chars().rev());
    }
    // With this set, running a saved input shows what it stands for.
    if std::env::var_os("ODDLY_FUZZ_SHOW").is_some() {
        eprintln!("{text}");
    }
    text
}
