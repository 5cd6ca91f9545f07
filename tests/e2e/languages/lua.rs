//! Tests the Lua analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = "function shop.cart:walk(a, ...)
  for _, x in ipairs(a) do                   -- ccn 1, cognitive 1
    repeat                                   -- ccn 1, cognitive 2
      if x then goto done                    -- ccn 1, cognitive 3 + 1
      elseif p and (q or r) then             -- ccn 3, cognitive 1 + 2
      else self:walk(x) end                  -- cognitive 1 + 1
    until p
  end
  ::done:: pcall(say, [[if

  ]])
end";
    assert_eq!(analyze_source("a.lua", source, METRICS), ["shop.cart.walk 7 7 12 3 12 2"]);
}

#[test]
fn anonymous_function_is_named_after_variable_or_key() {
    let source = r#"local a, b = 1, function() end
t.c = function() end
t = { d = function() end, ["e"] = function() end, [k] = function() end }
run(function() end)"#;
    assert_eq!(
        analyze_source("a.lua", source, "qualified_name"),
        ["b", "t.c", "d", "e", "(anonymous)", "(anonymous)"]
    );
}
