//! Tests the PHP analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"<?php class A {
  function walk(?int $a, ...$b) {
    foreach ($b as $x):                      // ccn 1, cognitive 1
      switch ($x) {                          // cognitive 2
        case 1: case 2: break 2;             // two labels, cognitive 1
        default: $x = $x ?: 1;               // ccn 1, cognitive 3, nesting 3
      }
    endforeach;
    if ($p and $q xor $r) {}                 // ccn 2, cognitive 1 + 1
    else if ($p OR $q) {}                    // ccn 2, cognitive 1 + 1
    try { $a ??= $this->walk("{$a?->b}"); }  // ccn 2, cognitive 1
    catch (E | F $e) { ?> if && <?php }      // ccn 1, cognitive 1
    return match ($a) { 1, 2 => $a ?? 0, default => 0 };  // a label, ccn 1, cognitive 1
  }
}"#;
    assert_eq!(analyze_source("a.php", source, METRICS), ["A.walk 14 13 14 3 13 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "<?php function outer() {
  $twice = fn($x) => $x ? 2 : 0;
  map(['key' => function ($y) use ($x) {}], static function () {});
}
class A { public int $size { get => 1; } }";
    assert_eq!(
        analyze_source("a.php", source, "long_name start end ccn"),
        [
            "outer() 1 4 1",
            "outer.twice($x) 2 2 2",
            "outer.key($y) 3 3 1",
            "outer.(anonymous)() 3 3 1",
            "A.size.get() 5 5 1"
        ]
    );
}
