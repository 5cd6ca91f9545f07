//! Tests the Rust analyzer.

use super::{METRICS, analyze_source};
use crate::support::{TestProject, format_rows};

#[track_caller]
fn compute_ccn(body: &str) -> u32 {
    analyze_source("a.rs", &format!("fn f() {{ {body} }}"), "ccn")[0].parse().unwrap()
}

/// Returns the name and ccn of each function in `source`, and the reasons why parts are unread.
fn analyze_with_errors(source: &str) -> (Vec<String>, Vec<String>) {
    let project = TestProject::with_files(&[("a.rs", source), ("empty.rs", "")]);
    let unread = project.run_json("score")["unread_files"].as_array().unwrap().clone();
    (format_rows(&project.score_functions(""), "name ccn"), format_rows(&unread, "reason"))
}

#[test]
fn metrics_count_each_construct() {
    let body = "
        let Some(x) = first()? else { return };    // ccn 2, cognitive 1
        /// No code.
        'all: loop {                               // cognitive 1
            match x.0.1 {                          // cognitive 2
                1 | 2 => break 'all,               // ccn 1, cognitive 1
                _ if a && (b && c) || !(d && e) => {} // ccn 6, cognitive 3 + 3
                other => self.total(&&other),      // ccn 1, cognitive 1
                _ => run(|| 'a', || for y in z {}), // ccn 1, cognitive 3
            }
        }
        while let [_] = x {}                       // ccn 1, cognitive 1
        if a {} else if let B { b } = c {} else {} // ccn 2, cognitive 3
    ";
    let build_source = |body: &str| {
        format!(
            "impl<T: ?Sized> Cart<T> {{
    #[inline]
    pub(crate) async unsafe fn total<F: Fn(u8, u8) -> u8>(&self, m: Map<K, fn() -> V>, (a, b): &&P,)
    where for<'a> T: ?Sized {{{body}}} }}"
        )
    };
    let expected = ["Cart.total 15 15 19 3 14 3"];
    assert_eq!(analyze_source("a.rs", &build_source(body), METRICS), expected);
    // The `@` is invalid in any Rust grammar, so the same code is counted from its tokens.
    let in_macro = format!("m! {{ @ {} }}", build_source(&format!("@;{body}")));
    assert_eq!(analyze_source("a.rs", &in_macro, METRICS), expected);
}

#[test]
fn decisions_in_macro_arguments_are_counted() {
    let bodies = [
        ("assert!(a && b, \"if {} || x\", c?);", 3),
        ("vec![if a { 1 } else { 2 }; n]", 2),
        ("outer!(inner!(name = a || b), || 1, &&c)", 2),
        ("matches!(c, 'a' | 'b')", 1),
        ("matches!(c, Some(x) if x > 1 && y)", 3),
        ("select! { v = a => { if v {} } _ = b => c?, _ => {} }", 5),
        ("json!({ \"a\": x || y, \"b\": match z { 1 => 2, _ => 3 } })", 3),
        ("info!(?value, other = ?more, %text, \"for\")", 1),
        ("quote! { fn g() { if #a && b {} } }", 1),
        ("macro_rules! m { ($(if $a:expr)?) => { $(g($a);)? if b {} }; () => {} }", 2),
        ("let a: [u8; if A { 1 } else { 2 }]; #[doc = m!(a && b)] let c;", 1),
    ];
    for (body, expected) in bodies {
        assert_eq!(compute_ccn(body), expected, "{body}");
    }
}

#[test]
fn only_unambiguous_self_call_counts_as_recursion() {
    let source = "fn a() { fn inner() { a() } print!(\"{}\", x(a::<u8>())) }
fn b() { x.b(); other::b(); fn b() {} }
impl T { fn c() { Self::c() } fn d(&self) { d(); self.next.d() } }";
    let expected = ["a 1", "inner 0", "b 0", "b 0", "c 1", "d 0"];
    assert_eq!(analyze_source("a.rs", source, "name cognitive"), expected);
}

#[test]
fn qualified_name_includes_modules_and_type() {
    let source = "mod shop {
impl<'a, T> fmt::Display for &'a model::Cart<T> where T: Other { fn fmt(&self) { fn inner() {} } }
trait Priced: Sized { fn free(&self); fn r#try(a: u8, #[cfg(x)] b: u8) {} }
impl<A, B> Priced for (A, B) { fn free(&self) {} }
impl dyn Priced + Send { pub
  fn cast() {} }
extern \"C\" { fn outside(); }
}
cfg_rt! { impl Runtime { pub fn spawn() {} } }
cfg_if! { if #[cfg(unix)] { fn os() {} } else { fn os(a: u8) {} } }
macro_rules! m { (fn $n:ident() {}) => { impl $t { fn $n(a: $u) {} } } }
";
    let expected = [
        "shop.Cart.fmt(&self) 2",
        "shop.Cart.fmt.inner() 2",
        "shop.Priced.try(a: u8, #[cfg(x)] b: u8) 3",
        "shop.Priced.free(&self) 4",
        "shop.Priced.cast() 6",
        "Runtime.spawn() 9",
        "os() 10",
        "os(a: u8) 10",
        "$t.$n(a: $u) 11",
    ];
    assert_eq!(analyze_source("a.rs", source, "long_name start"), expected);
}

#[test]
fn only_test_only_code_is_excluded() {
    let source = "
#[test] fn a() {}
#[tokio::test(flavor = \"x\")] #[ignore] async fn b<A, B>() { fn inner() {} }
#[cfg(test)] mod tests { fn c() {} }
#[cfg(all(unix, any(test, all(test, x))))] impl<A, B> T<A, B> where A: X, B: Y { fn d() {} }
mod inner { #![cfg(test)] fn e() {} }
#[cfg(test)] cfg_rt! { fn f() {} }
proptest! { #[test] fn g(a in 0..9) {} }
#[cfg(test)] use a::b; fn after_use() {}
#[cfg(test)] mod elsewhere; fn after_mod() {}
#[cfg(not(test))] fn real() {}
#[cfg(any(test, feature = \"test\"))] fn shared() {}
#[cfg_attr(test, inline)] fn tuned() { match a { #[cfg(test)] A => 1, _ => { fn arm() {} } } }
";
    let expected = ["after_use", "after_mod", "real", "shared", "tuned", "arm"];
    assert_eq!(analyze_source("a.rs", source, "name"), expected);
    assert_eq!(analyze_source("a.rs", "#![cfg(test)]\nfn a() {}", "name"), [""; 0]);
}

#[test]
fn every_edition_parses() {
    let sources = [
        "trait T { fn f(Vec<u8>, &str) -> Box<T> { let async = try!(dyn); if await {} } }",
        "async fn f(a: &dyn T) { let gen = a.await; if gen {} }",
        "fn f() { let a = gen { yield c\"x\"; }; if let A = a {} }",
        "#!/usr/bin/env cargo\n---\n[dependencies]\n---\nfn f() { if a {} }",
    ];
    for source in sources {
        assert_eq!(analyze_source("a.rs", source, "name ccn"), ["f 2"], "{source}");
    }
}

#[test]
fn syntax_error_is_reported_only_if_it_may_hide_code() {
    let recoverable_source =
        "struct S(u8 u8);\nfn f() { let a = 1\n if a {} let b = ; }\nfn g() { a? }";
    assert_eq!(analyze_source("a.rs", recoverable_source, "name ccn"), ["f 2", "g 2"]);
    let unrecoverable_cases = [
        ("fn g() {}\nfunc f() { if a {} }", "line 2: "),
        ("fn g() {}\nfn f { 1 }", "line 2: "),
        ("fn g() {}\n\nfn f() { a @ && b; }", "line 3: "),
    ];
    for (source, line) in unrecoverable_cases {
        let (functions, unread) = analyze_with_errors(source);
        assert_eq!(functions[0], "g 1");
        assert!(unread[0].starts_with(line), "{source}: {unread:?}");
    }
    assert_eq!(analyze_with_errors("fn g() {}\nfn f() { if a {\n}").1, ["line 2: unmatched `{`"]);
    assert!(analyze_with_errors("fn g() {}\n/* fn f() {}").1[0].starts_with("line 2: "));
}

#[test]
fn attributes_and_comments_exclude_functions_from_coverage() {
    let source = "#[coverage(off)] fn a() {}
#[cfg_attr(nightly, coverage(off))] mod m { fn b() {}
    #[coverage(on)] fn kept() {} }
fn c() {} // LCOV_EXCL_LINE
fn between() { \"LCOV_EXCL_START\"; }
// LCOV_EXCL_START
fn d() {}
// LCOV_EXCL_STOP
fn last() {
}";
    assert_eq!(super::list_excluded_functions("a.rs", source), ["a", "b", "c", "d"]);
}

#[test]
fn thousand_nesting_levels_are_counted_in_code_and_macros() {
    let nest_1000_levels = |open: &str, close: &str| open.repeat(1000) + &close.repeat(1000);
    let bodies = [
        nest_1000_levels("if a {", "}"),
        nest_1000_levels("match a { 1 => {", "} }"),
        nest_1000_levels("m!(a && ", ")"),
        format!("m! {{ {} }}", nest_1000_levels("@ if a {", "}")),
        ["if a {}"; 1000].join(" else "),
        "a || ".repeat(1000) + "a",
        "a".to_owned() + &".b()?".repeat(1000),
    ];
    for body in bodies {
        assert_eq!(compute_ccn(&body), 1001, "{}", &body[..30]);
    }
}
