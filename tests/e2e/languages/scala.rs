//! Tests the Scala analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"object A {
  def walk[T](a: Int, b: Map[T, T])(implicit c: C): Int = {
    for (x <- b; y <- x if p; z = 1)         // ccn 3, cognitive 3
      yield x match {                        // cognitive 2
        case 1 | 2 => walk(a, b)             // a label, cognitive 1
        case n if p && q => n                // a label, ccn 2, cognitive 3 + 1
        case _ => s"${if (p) 1 else 2}"      // ccn 1, cognitive 3 + 1, nesting 3
      }
    try b.map(x => p || q)                   // ccn 1, cognitive 1
    catch { case e: E => 1; case _ => 2 }    // ccn 2, cognitive 2
    finally { do a while (p) }               // ccn 1, cognitive 1
  }
}"#;
    assert_eq!(analyze_source("a.scala", source, METRICS), ["A.walk 13 12 18 3 11 3"]);
}

#[test]
fn function_without_braces_ends_at_last_token() {
    let source = "class A:
  def first(a: Int) =
    def inner = a
    if a > 0 then inner
    else 0

  // About the next one.
  def second =
    try 1
    catch case e: E => 2

  def declared: Int
";
    assert_eq!(
        analyze_source("a.scala", source, "long_name start end ccn"),
        ["A.first(a: Int) 2 5 2", "A.first.inner() 3 3 1", "A.second() 8 10 2"]
    );
}
