#![no_main]

include!("../../lanes/lcov/src/lib.rs");

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run_check(data, |text| {
    crapgate_fuzz::check_lane::<Lcov>(text, |line| line.starts_with("DA:"));
}));
