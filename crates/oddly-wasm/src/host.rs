//! Tells JavaScript how far the work has come, and lets it stop the work. Its side is `js/src/host.ts`.

use oddly::Options;

#[cfg(target_family = "wasm")]
#[wasm_bindgen::prelude::wasm_bindgen(raw_module = "../dist/host.js")]
extern "C" {
    #[wasm_bindgen(js_name = goOn)]
    pub fn go_on(share: Option<f64>, positions: Option<f64>) -> bool;
}

/// The tests run natively, with nobody to tell.
#[cfg(not(target_family = "wasm"))]
pub fn go_on(_share: Option<f64>, _positions: Option<f64>) -> bool {
    true
}

/// Phones end a page that takes much more.
const MAX_MEMORY: u64 = 512 << 20;

pub fn options() -> Options {
    let watcher = |so_far: oddly::Progress| go_on(so_far.fraction(), so_far.positions().map(|found| found as f64));
    Options::new().max_memory(MAX_MEMORY).on_progress(watcher)
}
