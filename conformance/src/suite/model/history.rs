//! The model: what a graph's commands come to when those that did not fail run one after another.

use std::collections::VecDeque;
use std::ops::Range;

use crate::{Result, compare_by};

/// Some words of a buffer.
#[derive(Clone, Debug)]
pub struct Place {
    pub buffer: usize,
    pub words: Range<usize>,
}

pub enum Effect {
    /// `to[i] = to[i] * factor + from[i] + add`, or with `from[last - i]`.
    Mix {
        is_mirrored: bool,
        from: Place,
        to: Place,
        factor: u32,
        add: u32,
    },
    Copy {
        from: Place,
        to: Place,
    },
    Fill {
        to: Place,
        value: u32,
    },
    Write {
        to: Place,
        data: Vec<u32>,
    },
    /// Where the map leads to the buffer itself, the words are written even if this never starts.
    Unmap {
        to: Place,
        data: Vec<u32>,
    },
    /// With what the host got.
    Read {
        from: Place,
        data: Vec<u32>,
    },
    Send {
        from: Place,
    },
    Receive {
        to: Place,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Done,
    /// An event that it waited for failed, so it must have changed nothing.
    NotStarted,
    /// It may have done any part of its work.
    Failed,
}

/// `None` if a failed command may have changed it, or what it was made from.
type Word = Option<u32>;

pub struct Model {
    buffers: Vec<Vec<Word>>,
    /// `None` once the number of packets is not known.
    pipe: Option<VecDeque<Word>>,
    /// How many of the words that the host got could be checked.
    pub checked_words: usize,
}

impl Model {
    pub fn new(contents: &[Vec<u32>]) -> Self {
        let buffers = contents.iter().map(|words| words.iter().copied().map(Some).collect()).collect();
        Self { buffers, pipe: Some(VecDeque::new()), checked_words: 0 }
    }

    fn at(&mut self, place: &Place) -> &mut [Word] {
        &mut self.buffers[place.buffer][place.words.clone()]
    }

    /// Fails if a read got a wrong word.
    pub fn apply(&mut self, effect: &Effect, fate: Fate) -> Result {
        match fate {
            Fate::Done => return self.run(effect),
            Fate::Failed => self.spoil(effect),
            Fate::NotStarted if matches!(effect, Effect::Unmap { .. }) => self.spoil(effect),
            Fate::NotStarted => {}
        }
        Ok(())
    }

    fn run(&mut self, effect: &Effect) -> Result {
        match *effect {
            Effect::Mix { is_mirrored, ref from, ref to, factor, add } => {
                let mut input = self.at(from).to_vec();
                if is_mirrored {
                    input.reverse();
                }
                for (word, source) in self.at(to).iter_mut().zip(input) {
                    let kept = if factor == 0 { Some(0) } else { word.map(|word| word.wrapping_mul(factor)) };
                    *word = kept.zip(source).map(|(kept, source)| kept.wrapping_add(source).wrapping_add(add));
                }
            }
            Effect::Copy { ref from, ref to } => {
                let input = self.at(from).to_vec();
                self.at(to).copy_from_slice(&input);
            }
            Effect::Fill { ref to, value } => self.at(to).fill(Some(value)),
            Effect::Write { ref to, ref data } | Effect::Unmap { ref to, ref data } => {
                for (word, &value) in self.at(to).iter_mut().zip(data) {
                    *word = Some(value);
                }
            }
            Effect::Read { ref from, ref data } => {
                self.checked_words += self.at(from).iter().flatten().count();
                return compare_by(data, self.at(from), |&got, word| word.is_none_or(|word| word == got))
                    .map_err(|error| error.during(format!("a read of {from:?}")));
            }
            Effect::Send { ref from } => {
                let packets = self.at(from).to_vec();
                if let Some(pipe) = &mut self.pipe {
                    pipe.extend(packets);
                }
            }
            Effect::Receive { ref to } => match &mut self.pipe {
                Some(pipe) => {
                    let packets: Vec<_> = pipe.drain(..to.words.len().min(pipe.len())).collect();
                    self.at(to)[..packets.len()].copy_from_slice(&packets);
                }
                None => self.at(to).fill(None),
            },
        }
        Ok(())
    }

    fn spoil(&mut self, effect: &Effect) {
        match effect {
            Effect::Mix { to, .. }
            | Effect::Copy { to, .. }
            | Effect::Fill { to, .. }
            | Effect::Write { to, .. }
            | Effect::Unmap { to, .. } => {
                self.at(to).fill(None);
            }
            Effect::Read { .. } => {}
            Effect::Send { .. } => self.pipe = None,
            Effect::Receive { to } => {
                self.pipe = None;
                self.at(to).fill(None);
            }
        }
    }
}
