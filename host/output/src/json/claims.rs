//! The outputs of `claims`.

use crapgate_engine::claims::Claim;
use schemars::JsonSchema;
use serde::Serialize;

use super::common::convert_all;

#[derive(Serialize, JsonSchema)]
pub struct ClaimListOutput<'a> {
    /// The number of open claims.
    open: usize,
    /// The open claims.
    claims: Vec<ClaimJson<'a>>,
}

impl<'a> ClaimListOutput<'a> {
    pub fn new(claims: &'a [Claim]) -> Self {
        Self { open: claims.len(), claims: convert_all(claims) }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ClaimAddOutput<'a> {
    /// The new claim.
    claim: ClaimJson<'a>,
}

impl<'a> From<&'a Claim> for ClaimAddOutput<'a> {
    fn from(claim: &'a Claim) -> Self {
        Self { claim: claim.into() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ClaimReleaseOutput {
    /// The number of claims that were released.
    pub released: usize,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ClaimJson<'a> {
    /// The claim's id.
    id: u64,
    /// The function's file.
    path: &'a str,
    /// The function's qualified name, with the parameters.
    long_name: &'a str,
    /// A name that selects the function in a command's arguments.
    handle: &'a str,
    /// The commit at which the claim was made.
    commit: &'a str,
    /// Who made the claim.
    owner: &'a str,
    /// When it was made, in UTC.
    created_at: &'a str,
    /// When it expires, in UTC.
    expires_at: &'a str,
}

impl<'a> From<&'a Claim> for ClaimJson<'a> {
    fn from(claim: &'a Claim) -> Self {
        Self {
            id: claim.id,
            path: &claim.latest.path,
            long_name: &claim.long_name,
            handle: &claim.handle,
            commit: &claim.commit,
            owner: &claim.owner,
            created_at: &claim.created_at,
            expires_at: &claim.expires_at,
        }
    }
}
