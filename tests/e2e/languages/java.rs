//! Tests the Java analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = "class A {
  @Deprecated
  int walk(Map<String, ?> a, int... b) {
    outer: for (int x : b) {                 // ccn 1, cognitive 1
      switch (x) {                           // cognitive 2
        case 1: case 2: continue outer;      // two labels, cognitive 1
        default: x = p ? 1 : 2;              // ccn 1, cognitive 3, nesting 3
      }
    }

    do { this.walk(a, b); } while (p && !(q && r));  // ccn 3, cognitive 1 + 1 + 2
    try { run(() -> p || q); }               // ccn 1, cognitive 1
    catch (E | F e) { } finally { }          // ccn 1, cognitive 1
    return switch (o) {                      // cognitive 1
      case Integer i when p -> 1;            // a label; the guard: ccn 1, cognitive 2
      default -> 2;
    };
  }
}";
    assert_eq!(analyze_source("A.java", source, METRICS), ["A.walk 12 11 16 3 15 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "enum A {
  ONE { int n(A this) { return 1; } };
  static { if (p) q(); }
  Runnable r = () -> { if (p) q(); };
  interface B { void no(); default void yes() { class L { L() { } } } }
}";
    assert_eq!(
        analyze_source("A.java", source, "long_name start end ccn"),
        ["A.ONE.n(A this) 2 2 1", "A.B.yes() 5 5 1", "A.B.yes.L.L() 5 5 1"]
    );
}

#[test]
fn call_to_overload_is_not_recursion() {
    let source = "class A { void f() { f(1); } void f(int a) { f(a - 1); } }";
    assert_eq!(analyze_source("A.java", source, "cognitive"), ["0", "1"]);
}

#[test]
fn type_arguments_are_distinguished_from_comparisons() {
    let source = "class A {
  <T extends B & C<? super T>> Map<T, List<@D(e = 1) ?>> f(Map<T, int[]> a, T b) {
    return f(new HashMap<T, int[]>(), a < b ? c >> d : e);  // ccn 1, cognitive 1 + 1
  }
  boolean g(boolean p, boolean q) { return g(a < b, c > d); }  // cognitive 1
}";
    assert_eq!(
        analyze_source("A.java", source, "name ccn cognitive params"),
        ["f 2 2 2", "g 1 1 2"]
    );
}

#[test]
fn records_sealed_types_text_blocks_and_patterns_are_parsed() {
    let source = r#"import module java.base;
sealed interface S permits R { non-sealed interface T extends S { } }
record R<T>(T record, int when) implements S { R { if (when < 0) throw new E(); } }
@interface N { int[] a() default { 1 }; }
String text = """
    \""" } void no() { if (a) { "" \\""";
int main() {
  record Local(int a) { int b() { return a; } }
  return switch (o) {
    case R(Map<K, V> m, var n) when n > 0 && p -> 1;  // a label, ccn 2
    case A _, B _ -> { yield p ? 1 : 2; }             // a label, ccn 1
    case null, default -> 0;                          // a label
  };
}"#;
    assert_eq!(
        analyze_source("A.java", source, "qualified_name ccn_std"),
        ["R.R 2", "main 7", "main.Local.b 1"]
    );
}

#[test]
fn harmless_unicode_escape_is_accepted() {
    let source =
        r#"class A { /* \u000a */ void caf\u00e9() { if (c == '\u0041') g("\\u0022"); } }"#;
    assert_eq!(analyze_source("A.java", source, "ccn"), ["2"]);
}
