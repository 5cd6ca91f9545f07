#![no_main]

include!("../../analyzers/cpp/src/lib.rs");

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run(data, crapgate_fuzz::analyzer::<CFamily>));
