//! Tests the `mutation` interface. The expected text is the source, with each mutation site and its
//! replacements in `«»`.

use crapgate_core::syntax::slice_text;
use crapgate_runtime::{Plugin, Source};

const CASES: &[(&str, &str, &str)] = &[
    (
        "py",
        r#"def f(a: Literal[True]):
    return (a) <= b < c and not a is b or False  # a == b
x = "a == b" != f"{a > b}" << 1
"#,
        r#"def f(a: Literal[True]):
    return (a) «<= < >» b «< <= >=» c «and or» not a is b «or and» «False True»  # a == b
x = "a == b" «!= ==» f"{a «> >= <=» b}" << 1"#,
    ),
    (
        "js",
        r#"f(a === b, a !== b, (a) >= b && a << b, x => a > b || true, "a == b") // a < b"#,
        r#"f(a «=== !==» b, a «!== ===» b, (a) «>= > <» b «&& ||» a << b, x => a «> >= <=» b «|| &&» «true false», "a == b") // a < b"#,
    ),
    ("ts", "let a: true = f<A<B>>(b) < c as false; a == b", "let a: true = f<A<B>>(b) «< <= >=» c as false; a «== !=» b"),
    ("tsx", "<p a={b != c} d>a == b</p>", "<p a={b «!= ==» c} d>a == b</p>"),
    ("vue", r#"<template><p v-if="a == b"/></template><script>a == b</script>"#, r#"<template><p v-if="a == b"/></template><script>a «== !=» b</script>"#),
    (
        "rs",
        "fn f(a: &&A<true>) -> Vec<u8> { g(a <= b, || &&a << 1); assert!(a != b || false); match a { true => a >>= 1, _ => a > b } }",
        "fn f(a: &&A<true>) -> Vec<u8> { g(a «<= < >» b, || &&a << 1); assert!(a «!= ==» b «|| &&» «false true»); match a { true => a >>= 1, _ => a «> >= <=» b } }",
    ),
    (
        "go",
        r#"package a
func f() { a <- b; g(<-a == b && a<<1 < b, true, "a < b") }"#,
        r#"package a
func f() { a <- b; g(<-a «== !=» b «&& ||» a<<1 «< <= >=» b, «true false», "a < b") }"#,
    ),
    (
        "java",
        "class A { @B(c = true) List<A> f() { return g(x -> a >= b || a >>> 1 != b, false); } }",
        "class A { @B(c = true) List<A> f() { return g(x -> a «>= > <» b «|| &&» a >>> 1 «!= ==» b, «false true»); } }",
    ),
    (
        "cs",
        "class A { public static bool operator <(A a, List<A> b) => a is > 1 and < 3 || a == true; }",
        "class A { public static bool operator <(A a, List<A> b) => a is «> >= <=» 1 «and or» «< <= >=» 3 «|| &&» a «== !=» «true false»; }",
    ),
    (
        "c",
        "#if A == 1 && B
#endif
int f() { for (i=0;i<n;i++) a->b >>= 1; return a>=b || a < b && c > d || OP(a, ==, b) != true; }",
        "#if A == 1 && B
#endif
int f() { for (i=0;i«< <= >=»n;i++) a->b >>= 1; return a«>= > <»b «|| &&» a «< <= >=» b «&& ||» c «> >= <=» d «|| &&» OP(a, ==, b) «!= ==» «true false»; }",
    ),
    (
        "cpp",
        "bool operator==(A&& a) { std::map<A, B<true>> c; auto&& d = e<A && B>(a <=> b); return a.operator<(b) && a >> 1 <= b; }",
        "bool operator==(A&& a) { std::map<A, B<true>> c; auto&& d = e<A && B>(a <=> b); return a.operator<(b) && a >> 1 «<= < >» b; }",
    ),
    (
        "m",
        "@implementation A
- (BOOL)f { id<B> a; return a == b ? YES : NO; }
@end",
        "@implementation A
- (BOOL)f { id<B> a; return a «== !=» b ? «YES NO» : «NO YES»; }
@end",
    ),
    (
        "kt",
        "fun f(a: List<A>) { val x = a<b>(c); g(a < b && a === true, { y -> y != 1 }) }",
        "fun f(a: List<A>) { val x = a<b>(c); g(a «< <= >=» b «&& ||» a «=== !==» «true false», { y -> y «!= ==» 1 }) }",
    ),
    ("scala", "def f[A <: B](a: A) = for (x <- a if x <= 1 || x === 2) yield true", "def f[A <: B](a: A) = for (x <- a if x «<= < >» 1 «|| &&» x === 2) yield «true false»"),
    (
        "swift",
        "func == (a: A<B>, b: A) -> Bool { g(0..<1, a < b && a !== b, a >= b || false) }",
        "func == (a: A<B>, b: A) -> Bool { g(0..<1, a «< <= >=» b «&& ||» a «!== ===» b, a «>= > <» b «|| &&» «false true») }",
    ),
    (
        "php",
        r#"<?php f($a->b <> 1 AND $a === TRUE, $a <=> $b, [1 => $a < 2 || "a == b"]);"#,
        r#"<?php f($a->b «<> ==» 1 «AND OR» $a «=== !==» «TRUE FALSE», $a <=> $b, [1 => $a «< <= >=» 2 «|| &&» "a == b"]);"#,
    ),
    (
        "rb",
        "class A < B
  def ==(a) = a.each { |x| x << 1 <= 2 or x === 1 || x <=> true }
end
",
        "class A < B
  def ==(a) = a.each { |x| x << 1 «<= < >» 2 «or and» x === 1 «|| &&» x <=> «true false» }
end",
    ),
    ("lua", "local a <const> = b == c and d ~= true or e < 1", "local a <const> = b «== ~=» c «and or» d «~= ==» «true false» «or and» e «< <= >=» 1"),
    ("zig", "const E = A || B; fn f() void { g(a == b and a << 1 > b, false); }", "const E = A || B; fn f() void { g(a «== !=» b «and or» a << 1 «> >= <=» b, «false true»); }"),
    (
        "sh",
        r#"[ "$a" = -eq ] && [ 1 -lt 2 ] || true
[[ a == b && a < b ]] > c 2>&1
(( a <= b << 1 ))
echo a = b -eq false "&&"
"#,
        r#"[ "$a" «= !=» -eq ] «&& ||» [ 1 «-lt -le -ge» 2 ] «|| &&» «true false»
[[ a «== !=» b «&& ||» a «< >» b ]] > c 2>&1
(( a «<= < >» b << 1 ))
echo a = b -eq false "&&""#,
    ),
    (
        "ps1",
        r#"if ($a -ceq 1 -AND $b -lt 2 -xor $True) { g -eq 1 -or 2 > a && h "-eq $false" }"#,
        r#"if ($a «-ceq -cne» 1 «-AND -OR» $b «-lt -le -ge» 2 -xor «$True $False») { g -eq 1 -or 2 > a «&& ||» h "-eq $false" }"#,
    ),
];

fn render_mutation_sites(plugin: &Plugin, source: &Source) -> String {
    let mut text = source.text.clone();
    for site in plugin.find_mutation_sites(source).unwrap().iter().rev() {
        let annotation =
            format!("«{} {}»", slice_text(&source.text, &site.span), site.replacements.join(" "));
        text.replace_range(site.span.start as usize..site.span.end as usize, &annotation);
    }
    text
}

#[test]
fn every_language_reports_only_operators_and_booleans_as_mutation_sites() {
    super::assert_all_languages_match(CASES, render_mutation_sites);
}
