//! The text of `claims`.

use crapgate_engine::claims::Claim;
use crapgate_project::util::text::format_count;

use crate::escape::join_lines;

pub fn render_claim_list(claims: &[Claim]) -> String {
    let mut lines: Vec<String> = claims.iter().map(format_claim).collect();
    lines.push(format_count(claims.len(), "open claim"));
    join_lines(lines)
}

pub fn render_new_claim(claim: &Claim) -> String {
    join_lines([format_claim(claim)])
}

pub fn render_released_claims(count: usize) -> String {
    join_lines([format!("released {}", format_count(count, "claim"))])
}

fn format_claim(claim: &Claim) -> String {
    let Claim { id, handle, owner, expires_at, .. } = claim;
    format!("claim {id}  {}  {handle}  by {owner}, until {expires_at}", claim.latest.path)
}
