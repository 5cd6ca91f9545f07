//! Tests the Zig analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"const Shop = struct {
    pub fn walk(self: Shop, comptime T: type, a: ?u8) !u8 {
        defer done(a.?);
        outer: for (b) |x| {                 // ccn 1, cognitive 1
            switch (x) {                     // cognitive 2
                1, 2 => break :outer,        // a label, cognitive 1
                3 => try self.walk(T, a),    // a label, ccn 1, cognitive 1
                _ => {}, else => if (p and q) r(),    // ccn 2, cognitive 3 + 1, nesting 3
            }
        }
        while (p) : (i += 1) {} else {}      // ccn 1, cognitive 1 + 1
        const c = if (p) 1 else 2;           // ccn 1, cognitive 1 + 1
        return a orelse (get() catch 0);     // ccn 2, cognitive 1
    }
    extern fn declared() void;
};
test "no row" { if (p) {} }"#;
    assert_eq!(analyze_source("a.zig", source, METRICS), ["Shop.walk 11 10 14 3 13 3"]);
}

#[test]
fn type_expressions_add_no_decisions() {
    let source = "fn f(a: if (p) u8 else u16) (A || B)!void { const E = A || B; }";
    assert_eq!(analyze_source("a.zig", source, "ccn"), ["1"]);
}
