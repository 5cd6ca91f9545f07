//! Tests the Objective-C analyzer.

use super::{METRICS, analyze_source};

#[test]
fn metrics_count_each_construct() {
    let source = r#"@implementation Shop (Sums)
- (NSInteger)walk:(NSArray<id> *)a for:(void (^)(int, int))b {
  for (id x in a) {                          // ccn 1, cognitive 1
    @try { [self walk:x for:b]; }            // cognitive 1
    @catch (NSException *e) {                // ccn 1, cognitive 2
      run(^{ if (p) return; });              // ccn 1, cognitive 3, nesting 3
    } @finally { }
  }
  return [a catch:p ?: 1 case:@"if"];        // ccn 1, cognitive 1
}
@end"#;
    assert_eq!(analyze_source("a.m", source, METRICS), ["Shop.walk 5 5 8 3 9 2"]);
}

#[test]
fn header_may_mix_c_cpp_and_objective_c() {
    let source = "@interface A : B <C> { int x; }
@property (nonatomic) int y;
- (void)declared:(int)a;
@end
static inline int plain(int a) { return a && 1; }
namespace n { struct S { void m() { [a b:c]; } }; }
@implementation A { int z; }
+ (id)make; { return nil; }
static void helper(void) {}
- (void)a:(int)x b:(int)y {}
@end";
    assert_eq!(
        analyze_source("a.h", source, "long_name start end ccn"),
        [
            "plain(int a) 5 5 2",
            "n.S.m() 6 6 1",
            "A.make() 8 8 1",
            "A.helper(void) 9 9 1",
            "A.a(a:(int)x b:(int)y) 10 10 1"
        ]
    );
}
