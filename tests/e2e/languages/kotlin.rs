//! Tests the Kotlin analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"fun List<Int>.walk(a: Int? = null, vararg b: Int): Int {
    outer@ for (x in b) {                    // ccn 1, cognitive 1
        when (x) {                           // cognitive 2
            1, 2 -> break@outer              // a label, cognitive 1
            is Int -> if (p) q else r        // a label, ccn 1, cognitive 3 + 1
            else -> walk(a!!, 1)                // cognitive 1
        }
    }
    do { run { p && q } } while (p)          // ccn 2, cognitive 1 + 1
    try { say("${a?.b}") } catch (e: E) { }  // ccn 2, cognitive 1
    return (a as? Int) ?: 0                  // ccn 1
}"#;
    assert_eq!(analyze_source("a.kt", source, METRICS), ["walk 10 9 12 3 12 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "class A(val x: Int) {
    init { if (p) q() }
    constructor() : this(1) { }
    var size: Int = 0
        get() = field
        set(value) { field = value }
    abstract fun no()
    @Throws(E::class)
    fun outer() {
        fun inner() = p || q
    }
}";
    assert_eq!(
        analyze_source("a.kt", source, "long_name start end ccn"),
        [
            "A.constructor() 3 3 1",
            "A.size.get() 5 5 1",
            "A.size.set(value) 6 6 1",
            "A.outer() 9 11 1",
            "A.outer.inner() 10 10 2"
        ]
    );
}

#[test]
fn syntax_unsupported_by_grammar_is_counted() {
    let source = "class A
@Inject
internal constructor(val x: Int) : B {
    fun names() { val l = suspend { p && q }
        open = true
        in1.use(String?::plus) }
    fun guards() = when (x) {
        is C if p -> 1
        else if q -> 2
        else -> 3
    }
}";
    assert_eq!(
        analyze_source("a.kt", source, "qualified_name ccn_std"),
        ["A.names 2", "A.guards 4"]
    );
    let annotated = "fun f() {\n  run {\n    @Suppress(\"x\")\n    for (a in b) { g() }\n  }\n}";
    assert_eq!(analyze_source("a.kt", annotated, "ccn"), ["2"]);
}

#[test]
fn single_line_class_is_parsed() {
    let source = r#"fun interface I { fun no() }
enum class E { A { override fun f() = "a }" }; abstract fun f(): Int }
context(c: C) fun g(suspend: () -> Unit) { if (a) suspend() ; else object : R { fun h() { } } }"#;
    assert_eq!(analyze_source("a.kt", source, "qualified_name ccn"), ["E.f 1", "g 2", "g.h 1"]);
}
