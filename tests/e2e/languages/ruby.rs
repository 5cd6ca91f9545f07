//! Tests the Ruby analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = "module Shop
  def self.walk(a, b = {}, *c, &d)
    for x in c                               # ccn 1, cognitive 1
      case x                                 # cognitive 2
      when 1, 2 then x unless p              # a label, ccn 1, cognitive 3, nesting 3
      else walk(x)                           # cognitive 1
      end
    end
    case a                                   # cognitive 1
    in [y] if p then y                       # a label, ccn 1, cognitive 2
    end
    b ||= a&.empty? ? 1 : 2                  # ccn 3, cognitive 1
    c.each { |z| z until p and q }           # ccn 2, cognitive 1 + 1
    say <<~TEXT                              # ccn 1 and cognitive 1 in the text
      if

      #{p or q}
    TEXT
  rescue E, F                                # ccn 1, cognitive 1
    a rescue nil                             # ccn 1, cognitive 2
  ensure
    a
  end
end";
    assert_eq!(analyze_source("a.rb", source, METRICS), ["Shop.walk 14 14 17 3 22 4"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = "class A
  def empty; end
  def size=(value) value end
  def twice(x) = x && x
  class << self
    def <=>(other)
      -> { other || 1 }
    end
  end
end";
    assert_eq!(
        analyze_source("a.rb", source, "long_name start end ccn"),
        ["A.empty() 2 2 1", "A.size=(value) 3 3 1", "A.twice(x) 4 4 2", "A.<=>(other) 6 8 2"]
    );
}
