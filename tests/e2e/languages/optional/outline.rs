//! Tests the `outline` interface. The expected text is the source, with each statement in `«»`
//! after the index of its block. Each decision follows as `KIND:TOKEN:COSTS`, where the three
//! digits are ccn_std, ccn_mod and cognitive. Then each jump follows with the first token of its
//! target.

use crapgate_core::syntax::slice_text;
use crapgate_runtime::{Plugin, Source};

const CASES: &[(&str, &str, &str)] = &[
    (
        "py",
        r#"def f(a=1 if b else 2):
    "doc"
    for x in a:
        if (x) or b: break
        elif c: continue
        while d: g(); h();
        else: break
    try: yield [y for y in a if y]
    except E: return
    finally: g(lambda: (yield))
"#,
        r#"def f(a=1 if b else 2):
    "doc"
    «0 for x in a:
        «1 if (x) or b: «2 break»
        elif c: «3 continue»»
        «1 while d: «4 g();» «4 h();»
        else: «5 break»»»
    «0 try: «6 yield [y for y in a if y]»
    except E: «7 return»
    finally: «8 g(lambda: (yield))»»
If:if:110 Loop:for:111 If:if:112 Logical:or:111 ElseIf:elif:111 Loop:while:112 Else:else::001 Loop:for:111 If:if:112 Catch:except:111 Shortcut:finally::110
Break→for Continue→for Break→for Yield→ Return→ Yield→lambda:"#,
    ),
    (
        "js",
        r#"function f(a) { "use strict"; out: for (;;) { switch (a) { case 1: g(); break; default: continue out } }
if (a && b) return 1; else if (c) { f(a ?? 1) } else h(); try { g() } catch { h() } }"#,
        r#"function f(a) { "use strict"; «0 out: for (;;) { «1 switch (a) { case 1: «2 g();» «2 break;» default: «3 continue out» }» }»
«0 if (a && b) «4 return 1;» else if (c) { «5 f(a ?? 1)» } else «6 h();»» «0 try { «7 g()» } catch { «8 h()» }» }
Loop:for:111 Switch:switch:012 Label:case:100 Jump:continue:001 If:if:111 Logical:&&:111 ElseIf:if:111 Jump:f:001 Shortcut:??:110 Else:else:001 Catch:catch:111
Break→switch Continue→out: Return→"#,
    ),
    (
        "ts",
        "function* f(a: number) { do { yield a ? 1 : 2; } while (a); g(() => { return; }); }",
        "function* f(a: number) { «0 do { «1 yield a ? 1 : 2;» } while (a);» «0 g(() => { «2 return;» });» }
Loop:do:111 If:?:112
Yield→ Return→",
    ),
    ("tsx", "const f = () => { a ||= 1; return <p>{a && b}</p> }", "const f = () => { «0 a ||= 1;» «0 return <p>{a && b}</p>» }
Shortcut:||=:110 Logical:&&:111
Return→"),
    (
        "vue",
        "<template><p/></template><script>function f() { while (a) break; }</script>",
        "<template><p/></template><script>function f() { «0 while (a) «1 break;»» }</script>
Loop:while:111
Break→while",
    ),
    (
        "rs",
        "fn f() { #[cfg(a)] let x = g()?; 'out: loop { for a in b { if a { break 'out } else { g(); continue; } } }
match x { 1 => return, _ => { g(|| h()?); } } unsafe { g(); h() } }",
        "fn f() { «0 #[cfg(a)] let x = g()?;» «0 'out: loop { «1 for a in b { «2 if a { «3 break 'out» } else { «4 g();» «4 continue;» }» }» }»
«0 match x { 1 => «5 return», _ => { «6 g(|| h()?);» } }» «0 unsafe { «7 g();» «7 h()» }» }
Shortcut:?:110 Loop:loop:001 Loop:for:112 If:if:113 Jump:break:001 Else:else:001 Switch:match:001 Label:1:110 Shortcut:?):110
Return→ Break→'out: Continue→for Return→ Return→||",
    ),
    (
        "go",
        "package a
func f() { defer g(); out: for { switch a { case 1: g(); fallthrough; case 2: break; default: continue out } }
if a || b { return } else if c { goto out } else { f() } }",
        "package a
func f() { «0 defer g();» «0 out: for { «1 switch a { case 1: «2 g();» «2 fallthrough;» case 2: «3 break;» default: «4 continue out» }» }»
«0 if a || b { «5 return» } else if c { «6 goto out» } else { «7 f()» }» }
Loop:for:111 Switch:switch:012 Label:case:100 Label:case:100 Jump:continue:001 If:if:111 Logical:||:111 ElseIf:if:111 Jump:goto:001 Else:else:001 Jump:f:001
Defer→ Goto→switch Break→switch Continue→out: Return→ Goto→out:",
    ),
    (
        "java",
        "class A { A() { super(); out: for (;;) { switch (a) { case 1: g(); break; default: continue out; } }
int y = switch (a) { case 1 -> { while (b) yield 1; } default -> 2; };
try { g(x -> { return; }); } catch (E e) { return; } } }",
        "class A { A() { super(); «0 out: for (;;) { «1 switch (a) { case 1: «2 g();» «2 break;» default: «3 continue out;» }» }»
«0 int y = switch (a) { case 1 -> { «4 while (b) «5 yield 1;»» } default -> «6 2;» };»
«0 try { «7 g(x -> { «8 return;» });» } catch (E e) { «9 return;» }» } }
Loop:for:111 Switch:switch:012 Label:case:100 Jump:continue:001 Switch:switch:011 Label:case:100 Loop:while:112 Catch:catch:111
Break→switch Continue→out: Break→switch Return→x Return→",
    ),
    (
        "cs",
        "class A { void F() { using var x = G(); foreach (var a in b) switch (a) { case 1: G(); goto case 2; case 2: break; default: continue; }
if (a) yield break; else G(x => { return a ?? b; }); } }",
        "class A { void F() { «0 using var x = G();» «0 foreach (var a in b) «1 switch (a) { case 1: «2 G();» «2 goto case 2;» case 2: «3 break;» default: «4 continue;» }»»
«0 if (a) «5 yield break;» else «6 G(x => { «7 return a ?? b;» });»» } }
Loop:foreach:111 Switch:switch:012 Label:case:100 Jump:goto:001 Label:case:100 If:if:111 Else:else:001 Shortcut:??:110
Defer→ Goto→switch Break→switch Continue→foreach Yield→ Return→x",
    ),
    (
        "c",
        "int f() { int a[] = {1, 2}; for (;;) { switch (a) { case 1: g(); break; default: continue; } }
if (a) goto out; else if (b) { g(); } else do h(); while (c); out: return a ? 1 : 2; }",
        "int f() { «0 int a[] = {1, 2};» «0 for (;;) { «1 switch (a) { case 1: «2 g();» «2 break;» default: «3 continue;» }» }»
«0 if (a) «4 goto out;» else if (b) { «5 g();» } else «6 do «7 h();» while (c);»» out: «0 return a ? 1 : 2;» }
Loop:for:111 Switch:switch:012 Label:case:100 If:if:111 Jump:goto:001 ElseIf:if:111 Else:else:001 Loop:do:112 If:?:111
Break→switch Continue→for Goto→out: Return→",
    ),
    (
        "cpp",
        "void f() { try { g([&](int a) { return a; }); } catch (E e) { return; } h(); }",
        "void f() { «0 try { «1 g([&](int a) { «2 return a;» });» } catch (E e) { «3 return;» }» «0 h();» }
Catch:catch:111
Return→[&] Return→",
    ),
    (
        "m",
        "@implementation A
- (void)f { @try { [a each:^(id b) { return; }]; } @catch (E *e) { g(); } @finally { h(); } return; }
@end",
        "@implementation A
- (void)f { «0 @try { «1 [a each:^(id b) { «2 return;» }];» } @catch (E *e) { «3 g();» } @finally { «4 h();» }» «0 return;» }
@end
Catch:@catch:111
Return→^ Return→",
    ),
    (
        "kt",
        "fun f() { out@ for (a in b) { if (a) break@out else continue }
b.each { x -> if (x) return@each; return }
when (a) { 1 -> g(); else -> { h() } } }
fun g() = a ?: b
",
        "fun f() { «0 out@ for (a in b) { «1 if (a) «2 break@out» else «3 continue»» }»
«0 b.each { x -> «4 if (x) «5 return@each»»; «4 return» }»
«0 when (a) { 1 -> «6 g()»; else -> { «7 h()» } }» }
fun g() = «8 a ?: b»
Loop:for:111 If:if:112 Jump:break@out:001 Else:else:001 If:if:111 Switch:when:011 Label:->:100 Shortcut:?::110
Break→out@ Continue→out@ Return→{ Return→",
    ),
    (
        "scala",
        "def f = { val x = 1; a match { case 1 => g(); h()
case _ => return 2 }
x.map { y => g(y) }; if (a) b else c }
def g = a && b
",
        "def f = { «0 val x = 1;» «0 a match { case 1 => «1 g();» «1 h()»
case _ => «2 return 2» }»
«0 x.map { y => «3 g(y)» };» «0 if (a) «4 b» else «5 c»» }
def g = «6 a && b»
Switch:{:011 Label:case:100 If:if:111 Else:else:001 Logical:&&:111
Return→",
    ),
    (
        "swift",
        "func f() { defer { g() }
out: for a in b { defer { h() }; switch a { case 1: g(); fallthrough
case 2: break
default: continue out } }
guard a else { return }
b.map { return $0 } }",
        "func f() { «0 defer { «1 g()» }»
«0 out: for a in b { «2 defer { «3 h()» }»; «2 switch a { case 1: «4 g()»; fallthrough
case 2: «5 break»
default: «6 continue out» }» }»
«0 guard a else { «7 return» }»
«0 b.map { «8 return $0» }» }
Loop:for:111 Switch:switch:012 Label:case:100 Label:case:100 Jump:continue:001 If:guard:111
Defer→ Defer→out: Goto→switch Break→switch Continue→out: Return→ Return→{",
    ),
    (
        "php",
        "<?php function f() { foreach ($a as $b) { switch ($b) { case 1: g(); break 2; default: continue; } }
if ($a) return; elseif ($b) { yield 1; } else goto a; a: g(); }",
        "<?php function f() { «0 foreach ($a as $b) { «1 switch ($b) { case 1: «2 g();» «2 break 2;» default: «3 continue;» }» }»
«0 if ($a) «4 return;» elseif ($b) { «5 yield 1;» } else «6 goto a;»» a: «0 g();» }
Loop:foreach:111 Switch:switch:012 Label:case:100 Jump:break:001 If:if:111 ElseIf:elseif:111 Else:else:001 Jump:goto:001
Break→foreach Continue→switch Return→ Yield→ Goto→a:",
    ),
    (
        "rb",
        "def f
  a.each do |x| next if x; return end
  while a do case b when 1 then break else g end end
  g(<<~E)
    text
  E
  l = -> { return }
rescue E
  yield
end
",
        "def f
  «0 a.each do |x| «1 «2 next» if x;» «1 return» end»
  «0 while a do «3 case b when 1 then «4 break» else «5 g» end» end»
  «0 g(<<~E)
    text
  E»
  «0 l = -> { «6 return» }»
rescue E
  «7 yield»
end
If:if:111 Loop:while:111 Switch:case:012 Label:when:100 Catch:rescue:111
Continue→do Return→ Break→while Return→-> Yield→",
    ),
    (
        "lua",
        "function f() while a do if b then break elseif c then goto z else g(); end ::z:: end return a or b end",
        "function f() «0 while a do «1 if b then «2 break» elseif c then «3 goto z» else «4 g();» end» ::z:: end» «0 return a or b» end
Loop:while:111 If:if:112 ElseIf:elseif:111 Jump:goto:001 Else:else:001 Logical:or:111
Break→while Goto→::z:: Return→",
    ),
    (
        "zig",
        "fn f() void { defer g(); out: while (a) : (i += 1) { errdefer h(); for (b) |c| { break :out; } else break; }
if (a) { try g(); } else { return; } switch (a) { 1 => g(), else => {} } }",
        "fn f() void { «0 defer g();» «0 out: while (a) : (i += 1) { «1 errdefer h();» «1 for (b) |c| { «2 break :out;» } else «3 break;»» }»
«0 if (a) { «4 try g();» } else { «5 return;» }» «0 switch (a) { 1 => «6 g()», else => {} }» }
Loop:while:111 Loop:for:112 Jump::out:001 Else:else:001 If:if:111 Shortcut:try:110 Else:else:001 Switch:switch:011 Label:=>:100
Defer→ Defer→out: Break→out: Break→while Return→ Return→",
    ),
    (
        "sh",
        "f() { for a in b; do while c; do if d && e; then break 2; else continue; fi; done; done
case $a in b) g; return;; esac
cat <<E
text
E
( return ) | g
}
",
        "f() { «0 for a in b; do «1 while c; do «2 if d && e; then «3 break 2;» else «4 continue;» fi;» done;» done»
«0 case $a in b) «5 g;» «5 return»;; esac»
«0 cat <<E
text
E»
«0 ( «6 return» ) | g»
}
Loop:for:111 Loop:while:112 If:if:113 Logical:&&:111 Else:else:001 Switch:case:001 Label:b):110
Break→for Continue→while Return→ Return→",
    ),
    (
        "ps1",
        "function f { [CmdletBinding()]
param($a)
:out foreach ($a in $b) { switch ($a) { 1 { break } 2 { continue out } } }
if ($a -and $b) { return } elseif ($c) { g } else { $b | % { return } }
try { g } catch { h } }
",
        "function f { [CmdletBinding()]
param($a)
«0 :out foreach ($a in $b) { «1 switch ($a) { 1 { «2 break» } 2 { «3 continue out» } }» }»
«0 if ($a -and $b) { «4 return» } elseif ($c) { «5 g» } else { «6 $b | % { «7 return» }» }»
«0 try { «8 g» } catch { «9 h» }» }
Loop:foreach:111 Switch:switch:002 Label:1:110 Label:2:110 Jump:continue:001 If:if:111 Logical:-and:111 ElseIf:elseif:111 Else:else:001 Catch:catch:111
Break→switch Continue→:out Return→ Return→{",
    ),
];

fn get_first_token(text: &str) -> &str {
    text.split([' ', '\n', '(', ';']).next().unwrap()
}

fn render_outline(plugin: &Plugin, source: &Source) -> String {
    let outline = plugin.extract_outline(source).unwrap();
    let mut text = source.text.clone();
    let mut markers = Vec::new();
    let mut blocks = Vec::new();
    for statement in &outline.statements {
        if !blocks.contains(&statement.block) {
            blocks.push(statement.block);
        }
        let block = blocks.iter().position(|&block| block == statement.block).unwrap();
        markers.extend([
            (statement.span.start, format!("«{block} ")),
            (statement.span.end, "»".into()),
        ]);
    }
    markers.sort_by_key(|marker| marker.0);
    for (offset, marker) in markers.iter().rev() {
        text.insert_str(*offset as usize, marker);
    }
    let get_token_at = |offset: u32| get_first_token(&source.text[offset as usize..]);
    let decisions = outline.decisions.iter().map(|decision| {
        format!(
            "{:?}:{}:{}{}{}",
            decision.kind,
            get_token_at(decision.at),
            decision.ccn_std,
            decision.ccn_mod,
            decision.cognitive
        )
    });
    let jumps = outline.jumps.iter().map(|jump| {
        let target =
            jump.target.as_ref().map_or("", |span| get_first_token(slice_text(&source.text, span)));
        format!("{:?}→{target}", jump.kind)
    });
    let lines = [
        text.trim_end().into(),
        Vec::from_iter(decisions).join(" "),
        Vec::from_iter(jumps).join(" "),
    ];
    lines.join("\n")
}

#[test]
fn every_language_reports_decisions_statements_and_jumps() {
    super::assert_all_languages_match(CASES, render_outline);
}
