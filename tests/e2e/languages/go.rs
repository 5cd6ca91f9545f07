//! Tests the Go analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = "package p
func (s *Stack[T]) Walk(a, b int, _ ...string) {
outer:
	for {                            // ccn 1, cognitive 1
		switch {                     // cognitive 2
		case a > 0 && (b > 0 && c):  // a label, ccn 2, cognitive 1
			break outer              // cognitive 1
		case a < 0, b < 0:           // a label
			if a > b {               // ccn 1, cognitive 3
				s.Walk(a, b)         // cognitive 1
			} else if b > a {        // ccn 1, cognitive 1
				other.Walk(a, b)
			} else {                 // cognitive 1
				break
			}

		default:
		}
	}
}";
    assert_eq!(analyze_source("a.go", source, METRICS), ["Stack.Walk 8 7 11 3 18 3"]);
}

#[test]
fn braces_after_type_are_not_a_body() {
    let source = "package p
func f() []func() int {
	for _, g := range []func(){a, b} { if g != nil { g() } }
	if m := map[K]struct{ a int }{k: {1}}; func() bool { return m[k] || ok }() { }
	switch v := any(chan func() (nil)).(type) { case func(), interface{ f() }: }
	for x := range func(yield func(int) bool) { } { }
	return nil
}
func assembly(a int) int
var g = func() { if a { } }";
    assert_eq!(
        analyze_source("a.go", source, "qualified_name ccn cognitive"),
        ["f 6 6", "f.(anonymous) 2 1", "f.(anonymous) 1 0", "(anonymous) 2 1"]
    );
}

#[test]
fn literals_and_comments_are_skipped_exactly() {
    let source = r#"package p
func f[T ~int | ~uint](a, b T) {
	s := `\` + `
}
func no() { if a {` + "\"{" + '\'' + '{' /* if
	*/ if 0x1e+1 > a && 1.e+1 < b { f[T](a, b) }
}"#;
    assert_eq!(analyze_source("a.go", source, METRICS), ["f 3 3 3 1 6 2"]);
}
