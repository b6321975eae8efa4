//! A table by formula that is quick to fill in part.

use premisa_tptp::FormulaId;

/// A value for some of the formulas, and the default for all others.
pub struct Sparse<Value> {
    slots: Vec<u32>,
    /// The first entry is the default.
    entries: Vec<(FormulaId, Value)>,
}

impl<Value: Default> Sparse<Value> {
    pub fn new(formula_count: usize) -> Self {
        let mut entries = Vec::with_capacity(1024.min(formula_count + 1));
        entries.push((FormulaId::from_index(0), Value::default()));
        Self { slots: vec![0; formula_count], entries }
    }

    pub fn get(&self, formula: FormulaId) -> &Value {
        &self.entries[self.slots[formula.index()] as usize].1
    }

    pub fn entry(&mut self, formula: FormulaId) -> &mut Value {
        let slot = &mut self.slots[formula.index()];
        if *slot == 0 {
            *slot = self.entries.len() as u32;
            self.entries.push((formula, Value::default()));
        }
        &mut self.entries[*slot as usize].1
    }

    pub fn entries(&self) -> &[(FormulaId, Value)] {
        &self.entries[1..]
    }
}
