//! The functions and class bodies that a unit defines. Invariant: one that was stored stays bytes until it is asked for,
//! since most of what a module defines is never called.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::unit::CodeUnit;

#[derive(Clone, Debug)]
pub struct Child {
    pub name: String,
    pub qualified_name: String,
    unit: OnceLock<Arc<CodeUnit>>,
    /// Empty unless it was read from storage.
    stored: Box<[u8]>,
    /// For the unit to take when it is decoded.
    filename: Option<Arc<str>>,
}

impl Child {
    pub(crate) fn compiled(unit: Arc<CodeUnit>) -> Child {
        let (name, qualified_name) = (unit.name.clone(), unit.qualified_name.clone());
        Child { name, qualified_name, unit: unit.into(), stored: Box::default(), filename: None }
    }

    pub fn unit(&self) -> &Arc<CodeUnit> {
        self.unit.get_or_init(|| {
            let mut unit = postcard::from_bytes(&self.stored).expect("its module's checksum covers it");
            self.filename.iter().for_each(|filename| CodeUnit::move_to_file(&mut unit, filename));
            unit
        })
    }

    pub(crate) fn move_to_file(&mut self, filename: &Arc<str>) {
        self.filename = Some(filename.clone());
        self.unit.get_mut().into_iter().for_each(|unit| CodeUnit::move_to_file(unit, filename));
    }
}

impl Serialize for Child {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let bytes = postcard::to_allocvec(self.unit()).map_err(serde::ser::Error::custom)?;
        (&self.name, &self.qualified_name, bytes).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Child {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Child, D::Error> {
        let (name, qualified_name, bytes): (_, _, &[u8]) = Deserialize::deserialize(deserializer)?;
        Ok(Child { name, qualified_name, unit: OnceLock::new(), stored: bytes.into(), filename: None })
    }
}
