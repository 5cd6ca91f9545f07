//! Tests which syntax errors make a file unread, and which are tolerated.

use super::analyze_source;
use crate::support::{PICK_SOURCE, TestProject};

#[test]
fn error_that_hides_no_function_or_decision_is_tolerated() {
    let sources = [
        ("a.c", "int f(int a) { int = + ; TYPE(x) y z; if (a) g(struct s, ,); }"),
        ("a.java", "class A { void f() { int x = 1 if (a) g(); } }"),
        ("a.go", "package p\nfunc f() { x := 1 2\n if a { g() } }"),
        ("a.py", "def f():\n g(a=1, 2) = 3\n if a: g()"),
        ("a.cs", "class A { void f() { int x = 1 2; if (a) g(); } }"),
        ("a.php", "<?php function f() { $x = 1 2; if ($a) g(); }"),
    ];
    for (file, source) in sources {
        assert_eq!(analyze_source(file, source, "name ccn"), ["f 2"], "{file}");
    }
}

#[test]
fn error_that_may_hide_function_or_decision_fails_gate() {
    let sources = [
        ("a.c", "int f(int a) { if (a) { return 1; }\nint g(void) { return 2; }\n"),
        ("a.c", "BEGIN_FUNCTION(f)\n if (a) g();\nEND_FUNCTION\n"),
        ("a.c", "HANDLER { if (a) g(); }\n"),
        ("a.c", "int f(void) { OPEN g(); } a = b && c; }\n"),
        ("a.c", "/* int f(void) {}\n"),
        ("a.m", "@implementation A\n- (void)f { if (a {} }\n@end\n"),
        ("a.java", "class A { void f() { if (a) { g(); }\n void h() { } }\n"),
        ("a.go", "package p\nfunc f() { if a { g()\n}\n"),
        ("a.java", "class A { void f() { void h() { } } }"),
        ("a.java", "class A { void f() { } if (a) g(); }"),
        ("a.java", "class A { void f { g(a && b); } }"),
        ("a.java", "class A { String s = \"\"\"\n void f() { } }"),
        ("a.java", r"class A { void f() { \u0069f (a) g(); } }"),
        ("a.java", r"class A { void f() { g(a \u0026\u0026 b); } }"),
        ("a.java", "class A { void f() { i\u{ad}f (a) g(); } }"),
        ("a.java", "class A { void f() { i\u{1}f (a) g(); } }"),
        ("a.java", "class A { void f(B b) { if (a) g(); } void f() { // \\u000a if (a) g();\n } }"),
        ("a.java", "class A { void f() { // \\u005c\\\\u000a if (a) g();\n } }"),
        ("a.go", "package p\nfunc f()\n{ g(a && b) }\n"),
        ("a.go", "package p\nfunc f() {\nfunc g() { }\n}\n"),
        ("a.go", "package p\nfunc f() { }\nif a { g() }\n"),
        ("a.go", "package p\nvar s = `\nfunc f() { }\n"),
        ("a.go", "package p\nfunc f() { s := \"a; if a { g() }\n}\n"),
        ("a.py", "def f():\n    a\n  if b: c\n"),
        ("a.py", "def f():\n\ta\n        if b: c\n"),
        ("a.py", "def f():\nif a: b\n"),
        ("a.py", "x = (\ndef f(): pass\n)\n"),
        ("a.py", "x = '''\ndef f(): pass\n"),
        ("a.py", "x = f'{a\ndef f(): pass\n"),
        ("a.py", "def f():\n a\n else: b\n"),
        ("a.cs", "class A { void f() { if (a) { g(); } }\n"),
        ("a.cs", "class A { void f() {\n#if X\nif (a)\n#else\nif (b || c)\n#endif\ng(); } }\n"),
        ("a.kt", "fun f() { if (a) { g() }\n"),
        ("a.scala", "def f() = { if (a) { g() }\n"),
        ("a.swift", "func f() { if a { g() }\n"),
        ("a.zig", "fn f() void { if (a) { g(); }\n"),
        ("a.php", "<?php function f() { if ($a) { g(); }\n"),
        ("a.rb", "def f\n if a\n g\nend\n"),
        ("a.lua", "function f() if a then g() end\n"),
        ("a.sh", "f() { if a; then g; }\n"),
        ("a.ps1", "function f { if ($a) { g }\n"),
        ("a.ps1", "${a function f ( )"),
        ("a.ps1", "function f { 'text }\nfunction g { }\n"),
    ];
    for (file, source) in sources {
        let output = TestProject::with_files(&[(file, source), ("whole.py", PICK_SOURCE)])
            .run_cli("score --gate --json");
        assert_eq!(
            (output.exit_code, &output.parse_json()["unread_files"][0]["path"]),
            (6, &file.into()),
            "{source}"
        );
    }
}
