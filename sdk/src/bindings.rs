//! Bindings generated from `wit/`. Each exported interface has a separate module, and the linker
//! combines the interfaces that a plugin exports into one of the contract's worlds.

#![allow(missing_docs, reason = "the code is generated")]

pub mod identity {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world identity { export crapgate:plugin/identity@1.0.0; }",
        world: "crapgate:sdk/identity",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_identity_interface",
        default_bindings_module: "crapgate_sdk::bindings::identity",
    });
}

pub mod analyzer {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world analyzer { export crapgate:plugin/analyzer@1.0.0; }",
        world: "crapgate:sdk/analyzer",
        generate_all,
        additional_derives: [PartialEq],
        pub_export_macro: true,
        export_macro_name: "export_analyzer_interface",
        default_bindings_module: "crapgate_sdk::bindings::analyzer",
    });
}

pub mod lane {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world lane {
            import crapgate:plugin/report-input@1.0.0;
            import crapgate:plugin/coverage-output@1.0.0;
            export crapgate:plugin/lane@1.0.0;
        }",
        world: "crapgate:sdk/lane",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_lane_interface",
        default_bindings_module: "crapgate_sdk::bindings::lane",
    });
}

pub mod test_results {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world test-results {
            export crapgate:plugin/test-results@1.0.0;
        }",
        world: "crapgate:sdk/test-results",
        generate_all,
        pub_export_macro: true,
        export_macro_name: "export_test_results_interface",
        default_bindings_module: "crapgate_sdk::bindings::test_results",
    });
}

pub mod outline {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world outline { export crapgate:plugin/outline@1.0.0; }",
        world: "crapgate:sdk/outline",
        with: { "crapgate:plugin/source-types@1.0.0": crate::source },
        pub_export_macro: true,
        export_macro_name: "export_outline_interface",
        default_bindings_module: "crapgate_sdk::bindings::outline",
    });
}

pub mod lexicon {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world lexicon { export crapgate:plugin/lexicon@1.0.0; }",
        world: "crapgate:sdk/lexicon",
        with: { "crapgate:plugin/source-types@1.0.0": crate::source },
        pub_export_macro: true,
        export_macro_name: "export_lexicon_interface",
        default_bindings_module: "crapgate_sdk::bindings::lexicon",
    });
}

pub mod mutation {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world mutation { export crapgate:plugin/mutation@1.0.0; }",
        world: "crapgate:sdk/mutation",
        with: { "crapgate:plugin/source-types@1.0.0": crate::source },
        pub_export_macro: true,
        export_macro_name: "export_mutation_interface",
        default_bindings_module: "crapgate_sdk::bindings::mutation",
    });
}

pub mod contexts {
    wit_bindgen::generate!({
        path: "../wit",
        inline: "package crapgate:sdk; world contexts { export crapgate:plugin/contexts@1.0.0; }",
        world: "crapgate:sdk/contexts",
        pub_export_macro: true,
        export_macro_name: "export_contexts_interface",
        default_bindings_module: "crapgate_sdk::bindings::contexts",
    });
}
