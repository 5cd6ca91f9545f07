//! The text of `inventory`.

use crapgate_app::measure::inventory::Inventory;

use crate::escape::join_lines;
use crate::format::abbreviate_commit;

pub fn render_inventory(inventory: &Inventory) -> String {
    let sources = &inventory.sources;
    let mut lines = vec![format!(
        "run {} @ {}: {} functions in {} files ({} cached) -> {}",
        inventory.run_id,
        abbreviate_commit(&sources.commit),
        sources.count_functions(),
        sources.files.len(),
        sources.cache_hits,
        inventory.store_path.display()
    )];
    if sources.oversized_count > 0 {
        lines.push(format!("{} more are larger than max_file_bytes", sources.oversized_count));
    }
    join_lines(lines)
}
