//! Tests the Python analyzer.

use super::{METRICS, analyze_source, list_excluded_functions};

#[test]
fn metrics_count_each_construct() {
    let source = r#"
class Cart:
    @cached(1 if DEBUG else 2)
    def total(self, items, /, rate=a or b, *rest, tax: int if x else str = 0, **more):
        """Not a line of code.

        Nor is this."""
        for item in items:                  # ccn 1, cognitive 1
            if item.free and a or b:        # ccn 3, cognitive 2 + 2
                continue
            elif not (a and b and c):       # ccn 3, cognitive 1 + 1
                self.total(item)            # cognitive 1
            else:                           # cognitive 1

                total(item)
        else:                               # cognitive 1
            pass
        try:
            text = """two
            lines"""
        except (KeyError, ValueError):      # ccn 1, cognitive 1
            raise
        finally:                            # ccn 1
            done = lambda x: x or 0         # ccn 1, cognitive 1
"#;
    assert_eq!(analyze_source("a.py", source, METRICS), ["Cart.total 12 12 12 2 17 6"]);
}

#[test]
fn match_adds_one_to_ccn_mod_and_one_per_case_to_ccn_std() {
    let source = "
def f(x):
    match x:               # cognitive 1
        case 1 | 2: pass
        case [y] if y: pass  # the guard: ccn 1, cognitive 2
        case _: pass
";
    assert_eq!(analyze_source("a.py", source, METRICS), ["f 5 3 3 1 5 1"]);
}

#[test]
fn nested_function_shares_only_its_first_line_with_parent() {
    let source = "
async def outer(rows):
    @wraps(a or b)
    def inner(
        row,  # which
        key = (1, 2),
    ) -> int:
        return [x for x in row if x]
    return inner
";
    assert_eq!(
        analyze_source("a.py", source, METRICS),
        ["outer 2 2 1 0 4 1", "outer.inner 3 3 3 1 5 2"]
    );
    assert_eq!(
        analyze_source("a.py", source, "long_name start end"),
        ["outer(rows) 2 9", "outer.inner(row, key = (1, 2)) 4 8"]
    );
}

#[test]
fn pragma_excludes_its_block_or_fully_excluded_body() {
    let source = "
def one_line(): return 1  # pragma: no cover
def emptied():
    'Why.'
    raise Error  # pragma: no cover
def partly(a):
    if a:
        raise Error  # pragma: no cover
with lock:  # pragma: no cover
    def held(): pass
try:
    def tried(): pass
finally:  # pragma: no cover
    def finished(): pass
match a:  # pragma: no cover
    case 1:
        def matched(): pass
# pragma: no cover
def below(): pass";
    assert_eq!(
        list_excluded_functions("a.py", source),
        ["one_line", "emptied", "held", "finished", "matched"]
    );
}

#[test]
fn only_replacement_fields_of_strings_are_counted() {
    let source = r#"
def f(a):
    b = f"{{a or b}} \N{EM DASH} {a or "}"!r:>{1if a else 0x1for b}} {a != b = }"  # ccn 3
    c = rf'\{a and b}', t"""{
        [x for x in a]  # }
    }""", r'\' if', b"or"                                                        # ccn 2
"#;
    assert_eq!(analyze_source("a.py", source, "ccn end"), ["6 6"]);
}

#[test]
fn soft_keyword_may_be_an_identifier() {
    let source = "
def f[T: (a or b)](match, case, type):
    type A[U] = a or b
    match[case]: int = type(a or b)
    match (match), case:
        case {'a': [*_]} | B(c=1) as d, if (case := a): pass
    with (a as b, c as d): pass
";
    assert_eq!(analyze_source("a.py", source, "ccn_std params"), ["4 3"]);
}

#[test]
fn operator_sequence_continues_only_through_fully_parenthesized_operand() {
    let sources =
        [("(a and b) and c", "1"), ("(a and b).c and d", "2"), ("(a and b, c) and d", "2")];
    for (code, cognitive) in sources {
        assert_eq!(
            analyze_source("a.py", &format!("def f(): {code}"), "cognitive"),
            [cognitive],
            "{code}"
        );
    }
}

#[test]
fn identifiers_are_nfkc_normalized() {
    assert_eq!(analyze_source("a.py", "def ﬁx():\n\tfix()", "name cognitive"), ["fix 1"]);
}
