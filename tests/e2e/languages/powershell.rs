//! Tests the PowerShell analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"function Get-Walk {
  [CmdletBinding()] param([Parameter(Mandatory, Position = 0)] [int[]] $a, $b = @(1, 2))
  :outer ForEach ($x in $a) {                # ccn 1, cognitive 1
    switch -Regex ($x) {                     # cognitive 2
      'a' { break outer } { $_ -gt 1MB } { Get-Walk $x }  # ccn 2, cognitive 1 + 1
      default { $x = $p ? 1 : 2 }            # ccn 1, cognitive 3, nesting 3
    }
  }
  do { $b ??= ${a}?.b?[0] ?? 1 } until ($p -and ($q -and $r) -xor $s)  # ccn 8, cognitive 3
  $a | ? { $_ } | % { "$($p -or $q) if" } | foreach { find -or x }     # ccn 2, cognitive 1
  try { build && test } catch [E], [F] { }   # ccn 2, cognitive 2
  trap { $h = @{ if = if ($p) { 1 } } }      # ccn 2, cognitive 1 + 2
  <# if #> @'
if
'@
}"#;
    assert_eq!(analyze_source("a.ps1", source, METRICS), ["Get-Walk 19 19 17 3 16 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "filter script:Odd($a, $b) { function Inner { { param($x) $x } } }
class Cart : Base {
  [int] $Size = 1
  Cart() : base(1) { }
  hidden static [int]
  Total([int] $a) { if ($a) { return 1 } return 0 }
}
workflow Flow { }";
    assert_eq!(
        analyze_source("a.ps1", source, "long_name start end ccn"),
        [
            "Odd($a, $b) 1 1 1",
            "Odd.Inner() 1 1 1",
            "Cart.Cart() 4 4 1",
            "Cart.Total([int] $a) 6 6 2",
            "Flow() 8 8 1"
        ]
    );
}

#[test]
fn index_is_an_expression_and_type_name_is_not_a_keyword() {
    let source = "function f { param([switch] $a) $b[$a ? 1 : 2]; $c = $? }";
    assert_eq!(analyze_source("a.ps1", source, "ccn params"), ["2 1"]);
}

#[test]
fn function_in_attribute_is_not_part_of_method() {
    let source = "class A { [Check({ function g { if ($a) {} } })] [int] M() { return 1 } }";
    assert_eq!(analyze_source("a.ps1", source, "qualified_name ccn"), ["A.g 2", "A.M 1"]);
}
