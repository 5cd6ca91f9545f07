//! The host bindings that wasmtime generates from `wit/`, for a world that includes every interface.

wasmtime::component::bindgen!({
    path: "../../wit",
    inline: "
        package crapgate:host;
        world any-plugin {
            include crapgate:plugin/full-analyzer-plugin@1.0.0;
            include crapgate:plugin/full-lane-plugin@1.0.0;
            include crapgate:plugin/test-results-plugin@1.0.0;
        }
    ",
    world: "crapgate:host/any-plugin",
    imports: { default: trappable },
});
