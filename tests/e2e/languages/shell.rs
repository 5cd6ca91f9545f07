//! Tests the shell analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"walk() {
  for x in "$@"; do                          # ccn 1, cognitive 1
    case $x in                               # cognitive 2
      a | b) walk "${x:-y}" | sort ;;        # ccn 1, cognitive 1
      *) (( x = p ? 1 : 2 ))                 # ccn 2, cognitive 3, nesting 3
    esac
  done
  until [[ $p && ( $q || $r ) ]]; do :; done # ccn 3, cognitive 1 + 2
  [ "$p" -a "$q" ] || say "$(p && q)"        # ccn 2, cognitive 2
  select x in a b; do :; done                # cognitive 1
  cat <<TEXT
if $(p && q)
TEXT
}"#;
    assert_eq!(analyze_source("a.sh", source, METRICS), ["walk 10 10 13 3 12 0"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "function a { :; }
log::warn() ( p && q )
outer() {
  inner() { p || q; }
}
globs() {
  case $1 in
    -!(-*)[ab] | ?(-)c) [[ $1 == @(*/|[.~])* && $2 =~ ^(a|[[:blank:]]{1,3})$ ]] ;;
  esac
}";
    assert_eq!(
        analyze_source("a.sh", source, "long_name start end ccn"),
        ["a() 1 1 1", "log::warn() 2 2 2", "outer() 3 5 2", "globs() 6 10 3"]
    );
}

#[test]
fn nested_quotes_and_substitutions_are_parsed() {
    let source = r#"f() {
  a=(x "$(case $1 in (y) b ;; esac)" # ) if
     `c || d`)                        # ccn 2 with the line above
  e "${1:-$(g && h)}" "${2//'"'/}" "it's" $'\'' $# a#b if }  # ccn 1
  ((i) || j) < <(k && l)              # ccn 2
  m <<-'END' || n $((1 << 2))         # ccn 1
	}
	END
}
last() { :; }"#;
    assert_eq!(analyze_source("a.sh", source, "name end ccn"), ["f 9 7", "last 10 1"]);
}

#[test]
fn here_document_delimiter_may_start_with_a_dash() {
    let source = "f() { cat <<'---'\na\n---\n}\ng() { :; }";
    assert_eq!(analyze_source("a.sh", source, "name"), ["f", "g"]);
}
