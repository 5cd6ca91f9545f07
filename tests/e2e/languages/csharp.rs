//! Tests the C# analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"class A {
  int Walk<T>(int? a, params int[] b) where T : new() {
    foreach (var x in b)                     // ccn 1, cognitive 1
      switch (x) {                           // cognitive 2
        case 1: case > 2 and < 9:            // two labels, ccn 1, cognitive 1
          goto default;                      // cognitive 1
        case 0 when p: break;                // a label, ccn 1, cognitive 3
        default: break;
      }
    a ??= c?.d?[0] ?? this.Walk<T>(a, b);       // ccn 4, cognitive 1
    try { lock (c) Run(() => $"{(p ? 1 : 2)}"); }  // ccn 1, cognitive 1
    catch (E e) when (p) { }                 // ccn 2, cognitive 1 + 2
#if A && B
    while (p) { }                            // ccn 1, cognitive 1
#else
    do { } while (p);                        // ccn 1, cognitive 1
#endif
    return a switch { 1 or 2 => 1, _ => 0 }; // a label, ccn 1, cognitive 1 + 1
  }
}"#;
    assert_eq!(analyze_source("A.cs", source, METRICS), ["A.Walk 18 16 17 2 15 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "class A {
  int Auto { get; set; } = p ? 1 : 2;
  int Short => p ? 1 : 2;
  int this[int i] { get => 1; set { } }
  ~A() { }
  public static A operator +(A a, A b) => a;
  public static implicit operator int(A a) { int Local() => 1; }
#if OLD
  void Old() { }
#else
  void New() { }
#endif
#if OLD
  public void Either(int a)
#else
  internal void Either(long a)
#endif
  { }
}";
    assert_eq!(
        analyze_source("A.cs", source, "long_name start end ccn"),
        [
            "A.Short() 3 3 2",
            "A.this.get() 4 4 1",
            "A.this.set() 4 4 1",
            "A.~A() 5 5 1",
            "A.operator +(A a, A b) 6 6 1",
            "A.operator int(A a) 7 7 1",
            "A.operator int.Local() 7 7 1",
            "A.Old() 9 9 1",
            "A.New() 11 11 1",
            "A.Either(int a) 14 18 1"
        ]
    );
}

#[test]
fn preprocessor_branches_may_each_end_the_same_member() {
    let source = "class A { int F() =>\n#if NEW\n  p ? 1 : 2;\n#else\n  0;\n#endif\n}";
    assert_eq!(analyze_source("A.cs", source, "name ccn"), ["F 2"]);
}
