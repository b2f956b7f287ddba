//! The functions and class bodies that a unit defines. Invariant: one that was stored stays bytes until it is asked for,
//! since most of what a module defines is never called.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::storing::Stored;
use crate::unit::CodeUnit;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Child {
    pub name: String,
    pub qualified_name: String,
    #[serde(skip)]
    unit: OnceLock<Arc<CodeUnit>>,
    #[serde(skip)]
    pub(crate) stored: Option<Stored>,
}

impl Child {
    pub fn compiled(unit: Arc<CodeUnit>) -> Child {
        let (name, qualified_name) = (unit.name.clone(), unit.qualified_name.clone());
        Child { name, qualified_name, unit: unit.into(), stored: None }
    }

    pub fn unit(&self) -> &Arc<CodeUnit> {
        self.unit.get_or_init(|| self.stored.as_ref().and_then(Stored::decode).expect("its module was intact"))
    }

    pub(crate) fn decoded(&self) -> Option<&CodeUnit> {
        self.unit.get().map(Arc::as_ref)
    }

    pub(crate) fn move_to_file(&mut self, filename: &Arc<str>) {
        self.stored.iter_mut().for_each(|stored| stored.filename = filename.clone());
        self.unit.get_mut().into_iter().for_each(|unit| CodeUnit::move_to_file(unit, filename));
    }
}
