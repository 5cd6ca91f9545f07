//! Tests the Swift analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"extension Shop {
  func walk(_ a: Int?, for b: [Int: Int] = [:]) throws -> Int? {
    guard let a = a, p else { return nil }   // ccn 1, cognitive 1
    outer: for x in b where p {              // ccn 1, cognitive 1
      switch x {                             // cognitive 2
      case 1, 2: break outer                 // a label, cognitive 1
      case let y? where p: walk(y, for: b)      // a label, cognitive 3 + 1
      default: x = p ? 1 : 2                 // ccn 1, cognitive 3, nesting 3
      }
    }
    if case .some = a, p && q(1) && r { }    // ccn 3, cognitive 1 + 1
    repeat { c?.d = try? e as? F } while p   // ccn 2, cognitive 1
    do { run { "\(p || q)" } } catch { }     // ccn 2, cognitive 1 + 1
    return c?.d?[0]?() ?? 0                  // ccn 4
  }
}"#;
    assert_eq!(analyze_source("a.swift", source, METRICS), ["Shop.walk 17 16 17 3 14 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "class A {
  var short: Int { p ? 1 : 2 }
  var long: Int {
    get { 1 }
    set(next) { }
  }
  var watched = 1 { willSet { } didSet { } }
  subscript(i: Int) -> Int { 1 }
  deinit { }
  static func == (a: A, b: A) -> Bool { done(.success(())) }
}
protocol P {
  var x: Int { get set }
  subscript(i: Int) -> Int { get }
  func no()
}";
    assert_eq!(
        analyze_source("a.swift", source, "long_name start end ccn"),
        [
            "A.short.get() 2 2 2",
            "A.long.get() 4 4 1",
            "A.long.set(next) 5 5 1",
            "A.watched.willSet() 7 7 1",
            "A.watched.didSet() 7 7 1",
            "A.subscript(i: Int) 8 8 1",
            "A.deinit() 9 9 1",
            "A.==(a: A, b: A) 10 10 1"
        ]
    );
}

#[test]
fn syntax_unsupported_by_grammar_is_counted() {
    let source = r#"@_specialize(where T == Int)
func f(_ make: () -> sending T) throws(E) {
  let digits = /^(\d+) if$/
  switch a {
  case .success(): ()
  #if os(Linux)
  case .link: return ()
  #else
  #error("unknown")
  #endif
  }
}"#;
    assert_eq!(analyze_source("a.swift", source, "start end ccn_std"), ["2 12 3"]);
}
