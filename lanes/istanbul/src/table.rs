//! Deserializes istanbul's tables, which are objects keyed by numeric id. A table of locations and
//! its table of counts share their ids.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

/// The entries of a table, sorted by id.
pub struct Table<T>(Vec<(u32, T)>);

impl<T> Table<T> {
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    /// Pairs each entry with the entry of `counts` that has the same id. The error is the first id
    /// that has no count.
    pub fn zip_counts<C>(self, counts: Table<C>) -> Result<Vec<(T, C)>, u32> {
        let mut counts = counts.0.into_iter();
        let mut pairs = Vec::with_capacity(self.0.len());
        for (id, value) in self.0 {
            let (_, count) = counts.find(|(count_id, _)| *count_id == id).ok_or(id)?;
            pairs.push((value, count));
        }
        Ok(pairs)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TableVisitor(PhantomData))
    }
}

struct TableVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TableVisitor<T> {
    type Value = Table<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object keyed by numbers")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Table<T>, A::Error> {
        let mut entries: Vec<(u32, T)> = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        entries.sort_by_key(|entry| entry.0);
        Ok(Table(entries))
    }
}
