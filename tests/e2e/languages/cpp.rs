//! Tests the C and C++ analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"namespace n {
template <class T = int>
std::vector<T>
Box<T>::walk(std::map<int, T> a, T &&b = p ? 1 : 2, ...) const {
  for (auto &&x : a)                         // ccn 1, cognitive 1
    switch (x) {                             // cognitive 2
      case 1: case 2: goto out;              // two labels, cognitive 1
      default: x = p ? 1 : 2;                // ccn 1, cognitive 3, nesting 3
    }
#ifdef FAST                                  // ccn 1
  if constexpr (p and (q and r) or s) {}     // ccn 4, cognitive 1 + 2
#elif SLOW && SAFE                           // ccn 1
  do { this->walk(a, b); } while (p);           // ccn 1, cognitive 1 + 1
#else
  T &&c = [](T &&w) { return p || q; }(b);   // ccn 1, cognitive 1
#endif
#ifndef QUIET
#define SAY(x) if (x) \
  puts(x)
#endif
out:
  try { say(R"x(if ")x", '?'); } catch (E &&e) {}  // ccn 1, cognitive 1
}
}"#;
    assert_eq!(analyze_source("a.cpp", source, METRICS), ["n.Box.walk 14 13 14 3 12 2"]);
}

#[test]
fn each_definition_kind_is_listed() {
    let source = r#"class EXPORT ALIGN(8) A final : public B<void(int)> {
  Q_OBJECT
  Q_PROPERTY(int x READ x)
public:
  A() = default;
  explicit A(int a) try : b_{p ? 1 : 2}, c_(p && q) {} catch (...) {}
  ~A() {}
  bool operator()(int a) const && noexcept(p && q) { return p; }
  operator bool() const { struct L { void m() {} }; }
  auto operator<=>(const A &) const -> std::pair<int, int> {}
  void lock() LOCKS(mu) override {}
  template <class T> requires requires(T t) { t.x; } void need(T) requires C<T> && D<T> {}
  std::function<void(int)> hook{[](int a) { if (a) {} }};
};
auto lambda = [](int a) { if (a) {} };
template <int N> struct Next<N, 0> : Next<N + 1, 0> {};
TEST(Suite, Case) { if (p) {} }
extern "C" { void (*handler(int a))(int) {} }"#;
    assert_eq!(
        analyze_source("a.hpp", source, "long_name start end ccn"),
        [
            "A.A(int a) 6 6 2",
            "A.~A() 7 7 1",
            "A.operator()(int a) 8 8 1",
            "A.operator bool() 9 9 1",
            "A.operator bool.L.m() 9 9 1",
            "A.operator<=>(const A &) 10 10 1",
            "A.lock() 11 11 1",
            "A.need(T) 12 12 1",
            "TEST(Suite, Case) 17 17 2",
            "handler(int a) 18 18 1"
        ]
    );
}

#[test]
fn macros_and_old_style_definitions_are_parsed() {
    let source = "BEGIN_DECLS
API(int) PRINTF(1, 2) say(const char *format, ...) {
  FOR_EACH(item, list) { if (item) continue; }
  CHECK(p) if (q) LOG(x) else if (r) LOG(y)
  WITH(lock, { while (p) wait(); });
}
struct node *old(a, b) struct node *a; char *b; { return a ? a : 0; }
static int (wrapped)(void) { int class = 1, or = 2; return catch(or); }
#if 0
it's { not code
#endif
#ifdef WIDE
int twice(long a) { if (a) {
#else
int twice(int a) { if (a > 1) {
#endif
} }
int last(void) {}";
    assert_eq!(
        analyze_source("a.c", source, "name start end ccn params"),
        ["say 2 6 5 1", "old 7 7 2 2", "wrapped 8 8 1 0", "twice 13 17 3 1", "last 18 18 1 0"]
    );
}

#[test]
fn preprocessor_branches_may_split_a_definition() {
    let source = "namespace std VISIBILITY(default) {
int bodies(int a)
#if FAST
{ return a ? 1 : 0; }
#else
{ return a && b; }
#endif
int lists(int a,
#if WIDE
  long b, long c)
#else
  int b, int c)
#endif
{ T&& r(a); ok && run(a); }
template <class T,
#if OLD
  bool B = true>
#else
  bool B = false>
#endif
struct S { S() {} };
}";
    let expected = ["std.bodies 2 6 3", "std.lists 8 14 2", "std.S.S 21 21 1"];
    assert_eq!(analyze_source("a.cpp", source, "qualified_name start end ccn"), expected);
}

#[test]
fn function_inside_macro_arguments_precedes_macro_definition() {
    let source = "SUITE(int helper(int b) { return b && c; })\n{ if (a || b) g(); }";
    assert_eq!(
        analyze_source("a.cpp", source, "name start end ccn"),
        ["helper 1 1 2", "SUITE 1 2 3"]
    );
}

#[test]
fn qualified_class_name_may_be_uppercase() {
    let source = "class EXPORT net::URL { int f() { return 1; } };";
    assert_eq!(analyze_source("a.cpp", source, "qualified_name"), ["net.URL.f"]);
}
