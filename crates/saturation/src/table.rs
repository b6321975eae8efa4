//! A hash set of numbers that stand for things kept elsewhere, such as shared terms.
//!
//! A slot keeps the hash beside the number, so that neither a miss nor growing touches the things themselves.

pub(crate) struct Table {
    slots: Vec<(u32, u32)>,
    count: usize,
}

const VACANT: u32 = u32::MAX;

/// The hash of a head and a sequence of numbers.
#[inline]
pub(crate) fn hash(head: u32, rest: impl IntoIterator<Item = u32>) -> u32 {
    let mix = |state: u64, word: u32| {
        (state.rotate_left(26) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    (rest.into_iter().fold(mix(1, head), mix) >> 32) as u32
}

impl Table {
    pub fn with_slots(slots: usize) -> Self {
        Self { slots: vec![(0, VACANT); slots.next_power_of_two()], count: 0 }
    }

    /// The number with this hash that `is_it` accepts. If there is none, adds `new`.
    #[inline]
    pub fn find_or_add(&mut self, hash: u32, new: u32, is_it: impl Fn(u32) -> bool) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let (known_hash, known) = self.slots[index];
            if known == VACANT {
                break;
            }
            if known_hash == hash && is_it(known) {
                return Some(known);
            }
            index = (index + 1) & mask;
        }
        self.slots[index] = (hash, new);
        self.count += 1;
        if 2 * self.count > mask {
            self.grow();
        }
        None
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = vec![(0, VACANT); 2 * self.slots.len()];
        let mask = slots.len() - 1;
        for &slot in self.slots.iter().filter(|slot| slot.1 != VACANT) {
            let mut index = slot.0 as usize & mask;
            while slots[index].1 != VACANT {
                index = (index + 1) & mask;
            }
            slots[index] = slot;
        }
        self.slots = slots;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
