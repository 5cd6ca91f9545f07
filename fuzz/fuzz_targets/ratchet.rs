#![no_main]

libfuzzer_sys::fuzz_target!(|data| crapgate_fuzz::run_check(data, crapgate_fuzz::check_ratchet));
