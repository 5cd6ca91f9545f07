//! Tests the `lexicon` interface. The expected text has the tokens, with names in `‹›` and literals
//! in `«»`. Each function follows with the flags of its reach: `p` public, `e` exported, `o`
//! overriding, `d` decorated and `!` entry point.

use crapgate_core::syntax::{TokenClass, slice_text};
use crapgate_runtime::{Plugin, Source};

const CASES: &[(&str, &str, &str)] = &[
    (
        "py",
        r#"__all__ = ["a", "C"]
def a():
    "doc"
    def b(): match = f"x{y}"  # z
@d
def e(): 1
class C(B):
    def _f(s): None
    def __len__(s): 1
"#,
        r#"‹__all__› = [ «"a"» , «"C"» ] def ‹a› ( ) : def ‹b› ( ) : ‹match› = «f"» «x» { ‹y› } «"» ¶ @ ‹d›
def ‹e› ( ) : «1» class ‹C› ( ‹B› ) : def ‹_f› ( ‹s› ) : None def ‹__len__› ( ‹s› ) : «1» ¶
a:pe b: e:pd _f:o __len__:peo!"#,
    ),
    (
        "js",
        "export function a() { function b() {} }
const c = () => `x${type.delete}y`, d = { e() {} };
module.exports = { c }; g(function h() { null })",
        "export function ‹a› ( ) { function ‹b› ( ) { } } const ‹c› = ( ) => «`x${» ‹type› . ‹delete›
«}y`» , ‹d› = { ‹e› ( ) { } } ; ‹module› . ‹exports› = { ‹c› } ; ‹g› ( function ‹h› ( ) { null }
)
a:pe b: c:pe e:o h:!",
    ),
    (
        "ts",
        "export class A extends B { constructor() {} @d a() {} private b() { /x/ } get c() { 1 } }
function e() {} function f() {} export { e }",
        "export class ‹A› extends ‹B› { ‹constructor› ( ) { } @ ‹d› ‹a› ( ) { } private ‹b› ( ) { «/x/» }
‹get› ‹c› ( ) { «1» } } function ‹e› ( ) { } function ‹f› ( ) { } export { ‹e› }
constructor:peo! a:peod b: c:peo! e:pe f:",
    ),
    ("tsx", r#"export default function A() { return <p b="c">d e</p> }"#, r#"export default function ‹A› ( ) { return < ‹p› ‹b› = «"c"» > «d» «e» < / ‹p› > }
A:pe"#),
    (
        "vue",
        r#"<template><p @click="a"/></template><script setup>function a() {}</script>"#,
        r#"«<p @click="a"/>» function ‹a› ( ) { }
a:"#,
    ),
    (
        "rs",
        r#"pub fn a() { m!(r#b, "c") } #[inline] pub(crate) fn d() {} #[no_mangle] fn e() {}
impl T for A { fn f() {} } impl A { fn g() { true } } fn main() {}"#,
        r#"pub fn ‹a› ( ) { ‹m› ! ( ‹b› , «"c"» ) } # [ ‹inline› ] pub ( crate ) fn ‹d› ( ) { } # [
‹no_mangle› ] fn ‹e› ( ) { } impl ‹T› for ‹A› { fn ‹f› ( ) { } } impl ‹A› { fn ‹g› ( ) { true }
} fn ‹main› ( ) { }
a:pe d: e:d f:o g: main:!"#,
    ),
    (
        "go",
        r#"package a
func A() { b.c("d", 1, nil) }
func e() {}
func (r R) F() {}
func init() {}"#,
        r#"package ‹a› func ‹A› ( ) { ‹b› . ‹c› ( «"d"» , «1» , nil ) } func ‹e› ( ) { } func ( ‹r› ‹R› )
‹F› ( ) { } func ‹init› ( ) { }
A:pe e: F:peo init:!"#,
    ),
    (
        "java",
        r#"class A extends B { A() {} @C public void d() { e("f", 1, null, this); } private int g() {} }"#,
        r#"class ‹A› extends ‹B› { ‹A› ( ) { } @ ‹C› public void ‹d› ( ) { ‹e› ( «"f"» , «1» , null , this
) ; } private int ‹g› ( ) { } }
A:o! d:peod g:"#,
    ),
    (
        "cs",
        r#"class A : B { [C] public void D() { e($"f{g}", null); } void H() {} protected override int I => 1; }"#,
        r#"class ‹A› : ‹B› { [ ‹C› ] public void ‹D› ( ) { ‹e› ( «$» «"» «f» { ‹g› } «"» , null ) ; } void
‹H› ( ) { } protected override int ‹I› => «1» ; }
D:peod H: I:peo!"#,
    ),
    (
        "c",
        r#"#define A b(1)
static int c() { break; } int d() { "e"; } int main() {}"#,
        r#"‹A› ‹b› ( «1» ) static int ‹c› ( ) { break ; } int ‹d› ( ) { «"e"» ; } int ‹main› ( ) { }
c: d:pe main:pe!"#,
    ),
    (
        "cpp",
        "class A : B { void c() {} public: A() {} void d() override {} }; namespace { void e() {} }",
        "class ‹A› : ‹B› { void ‹c› ( ) { } public : ‹A› ( ) { } void ‹d› ( ) ‹override› { } } ;
namespace { void ‹e› ( ) { } }
c:o A:peo! d:peo e:",
    ),
    (
        "m",
        "@implementation A
- (id)init { @selector(b); }
- (void)c {}
@end",
        "@implementation ‹A› - ( ‹id› ) ‹init› { @selector ( ‹b› ) ; } - ( void ) ‹c› { } @end
init:peo! c:peo",
    ),
    (
        "kt",
        r#"fun a() = "b $c ${d}" ?: null
private fun `e f`() {}
class G {
@H
override fun i() = 1
internal operator fun plus() {}
}
"#,
        r#"fun ‹a› ( ) = «"» «b» « » «$» ‹c› « » ${ ‹d› } «"» ?: null private fun ‹e f› ( ) { } class ‹G› {
@ ‹H› override fun ‹i› ( ) = «1» internal operator fun ‹plus› ( ) { } }
a:pe e f: i:peod plus:!"#,
    ),
    (
        "scala",
        r#"class A extends B { def c = s"d $e" + 1; @f private def g = null; def +(h: I) = this }"#,
        r#"class ‹A› extends ‹B› { def ‹c› = ‹s› «"» «d » $ ‹e› «"» + «1» ; @ ‹f› private def ‹g› = null ;
def + ( ‹h› : ‹I› ) = ‹this› }
c:peo g:d +:peo!"#,
    ),
    (
        "swift",
        r#"public func a() { b("c \(d)", nil) }
class E: F { init() {}
@objc private func g() {}
override func h() { self } }"#,
        r#"public func ‹a› ( ) { ‹b› ( «"» «c» « » «\(» ‹d› «)» «"» , nil ) } class ‹E› : ‹F› { init ( ) {
} @ ‹objc› private func ‹g› ( ) { } override func ‹h› ( ) { self } }
a:pe init:o! g:d h:o"#,
    ),
    (
        "php",
        r#"<?php function a() { b("c $d", NULL); } class E extends F { function __get() {} #[G] private function h() {} }"#,
        r#"«<?php» function ‹a› ( ) { ‹b› ( «"» «c» « » $ ‹d› «"» , NULL ) ; } class ‹E› extends ‹F› {
function ‹__get› ( ) { } #[ ‹G› ] private function ‹h› ( ) { } }
a:pe __get:peo! h:d"#,
    ),
    (
        "rb",
        r#"class A < B
  def initialize; @c = "d #{e}"; end
  def f? = g(:h, nil)
  private
  def i; end
end
"#,
        r#"class ‹A› < ‹B› def ‹initialize› ; ‹@c› = «"» «d» « » #{ ‹e› } «"» ; end def ‹f?› = ‹g› ( «:h» ,
nil ) ‹private› def ‹i› ; end end
initialize:po! f?:po i:o"#,
    ),
    (
        "lua",
        r#"local function a() b("c", nil) end function M.d() end t = { __index = function() end }"#,
        r#"local function ‹a› ( ) ‹b› ( «"c"» , nil ) end function ‹M› . ‹d› ( ) end ‹t› = { ‹__index› =
function ( ) end }
a: d:p __index:o!"#,
    ),
    ("zig", r#"pub fn a() void { b("c", 1, null); } fn d() u8 {} pub fn main() void {}"#, r#"pub fn ‹a› ( ) void { ‹b› ( «"c"» , «1» , null ) ; } fn ‹d› ( ) u8 { } pub fn ‹main› ( ) void {
}
a:pe d: main:pe!"#),
    (
        "sh",
        r#"a() { b=c-d; e-f -g "h $i" $j/k; return 1; }
_l() { cat <<E
m $n
E
}
main() { :; }
export -f a
"#,
        r#"‹a› ( ) { ‹b› = ‹c-d› ; ‹e-f› -g «"» «h » $ ‹i› «"» $ ‹j› «/k» ; return «1» ; } ‹_l› ( ) { ‹cat›
<< ‹E› «m $» ‹n› «
E» } ‹main› ( ) { : ; } ‹export› -f ‹a›
a:pe _l: main:p!"#,
    ),
    (
        "psm1",
        r#"function Get-A { Set-B -C "d $e" $f; return $null }
class G : H { G() {} hidden [void] I() {} }
"#,
        r#"function ‹Get-A› { ‹Set-B› -C «"d $» ‹e› «"» ‹$f› ; return $null } class ‹G› : ‹H› { ‹G› ( ) { }
hidden [ ‹void› ] ‹I› ( ) { } }
Get-A:pe G:peo! I:o"#,
    ),
];

fn render_lexicon(plugin: &Plugin, source: &Source) -> String {
    let words = plugin.extract_words(source).unwrap();
    let tokens = words.tokens.iter().map(|token| {
        match (token.class, slice_text(&source.text, &token.span)) {
            (TokenClass::Name, name) => format!("‹{name}›"),
            (TokenClass::Literal, literal) => format!("«{literal}»"),
            (TokenClass::Syntax, "") => "¶".into(),
            (TokenClass::Syntax, syntax) => syntax.into(),
        }
    });
    let functions = plugin.analyze_source(source).unwrap().functions;
    let reach = functions.iter().zip(&words.functions).map(|(function, reach)| {
        let flags = [
            reach.is_public,
            reach.is_exported,
            reach.is_overriding,
            reach.is_decorated,
            reach.is_entry_point,
        ];
        let initials = "peod!".chars().zip(flags).filter(|flag| flag.1).map(|flag| flag.0);
        format!("{}:{}", function.name, String::from_iter(initials))
    });
    [Vec::from_iter(tokens).join(" "), Vec::from_iter(reach).join(" ")].join("\n")
}

#[test]
fn every_language_classifies_tokens_and_reports_function_reach() {
    super::assert_all_languages_match(CASES, render_lexicon);
}
