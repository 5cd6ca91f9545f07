#![no_main]

include!("../../analyzers/java/src/lib.rs");

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run_check(
    data,
    crapgate_fuzz::check_analyzer::<Java>
));
