//! A kernel test: an OpenCL C file whose `//!` lines say how to launch its kernel `k` and what must come out.
//!
//! ```text
//! //! options -cl-std=CL3.0            build options
//! //! needs cl_khr_fp64                what [`Session::require`] takes; without it the test is skipped
//! //! global 64 2                      also `local` and `offset`; the default is one work-item
//! //! launches 3                       the default is one
//! //! buffer uint in[128] = noise(i)   arguments, in order: a buffer (zeros unless given), ...
//! //! value int scale[1] = -3          ... a by-value argument (`[1]` is optional), ...
//! //! scratch 256                      ... bytes of local memory, ...
//! //! null                             ... or a null buffer
//! //! expect out = in[i] * scale[0]    a buffer's final values; one with no such line must not change
//! //! prints some text                 a line of output; those of several work-items may come in any order
//! //! fails some text                  instead of all that: the build fails, and its log has this text
//! ```
//!
//! A line that ends in a comma continues on the next. `expect out = ?` fails and shows the device's values.

use super::values::{Scalar, Values};
use crate::cl::Range;
use crate::{Error, Result, Session, fail};

pub struct Case {
    pub options: String,
    pub needs: Vec<String>,
    pub range: Range,
    pub launches: usize,
    pub arguments: Vec<Argument>,
    pub prints: Vec<String>,
    pub fails: Option<String>,
    /// Whether there is an `expect` or a `prints` line.
    pub has_expectation: bool,
}

pub enum Argument {
    /// `expected` is `None` for `?`.
    Buffer {
        name: String,
        initial: Values,
        expected: Option<Values>,
    },
    Value {
        name: String,
        initial: Values,
    },
    Scratch(usize),
    Null,
}

impl Case {
    pub fn parse(source: &str) -> Result<Self> {
        let mut case = Self {
            options: String::new(),
            needs: Vec::new(),
            range: 1.into(),
            launches: 1,
            arguments: Vec::new(),
            prints: Vec::new(),
            fails: None,
            has_expectation: false,
        };
        let mut lines = source.lines().filter_map(|line| line.strip_prefix("//! "));
        while let Some(line) = lines.next() {
            let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
            let mut rest = rest.to_owned();
            while rest.ends_with(',') && word != "prints" {
                rest += lines.next().unwrap_or(" ");
            }
            case.has_expectation |= word == "expect" || word == "prints";
            case.apply(word, rest).map_err(|error| error.during(format!("line {line:?}")))?;
        }
        Ok(case)
    }

    /// Skips the test unless the device has all that it needs.
    pub fn require_needs(&self, s: &Session) -> Result {
        self.needs.iter().try_for_each(|need| s.require(need))?;
        self.require_room(s)
    }

    /// Skips the test unless the device has groups of its size.
    pub fn require_room(&self, s: &Session) -> Result {
        s.require_group(self.range.local.map_or(1, |sides| sides[..self.range.dimensions as usize].iter().product()))
    }

    fn apply(&mut self, word: &str, rest: String) -> Result {
        let number = |text: &str| text.parse::<usize>().map_err(Error::failed);
        let sizes = || rest.split_whitespace().map(number).collect::<Result<Vec<_>>>();
        match word {
            "options" => self.options = rest,
            "needs" => self.needs.extend(rest.split_whitespace().map(str::to_owned)),
            "global" => self.range = Range::new(&sizes()?),
            "local" => self.range = self.range.local(&sizes()?),
            "offset" => self.range = self.range.offset(&sizes()?),
            "launches" => self.launches = number(&rest)?,
            "buffer" => {
                let (name, initial) = self.declaration(&rest)?;
                self.arguments.push(Argument::Buffer { name, expected: Some(initial.clone()), initial });
            }
            "value" => {
                let (name, initial) = self.declaration(&rest)?;
                self.arguments.push(Argument::Value { name, initial });
            }
            "scratch" => self.arguments.push(Argument::Scratch(number(&rest)?)),
            "null" => self.arguments.push(Argument::Null),
            "expect" => self.expect(&rest)?,
            "prints" => self.prints.push(rest),
            "fails" => self.fails = Some(rest),
            _ => fail!("unknown word"),
        }
        Ok(())
    }

    /// Reads `TYPE NAME[COUNT] = VALUES`.
    fn declaration(&self, text: &str) -> Result<(String, Values)> {
        let (head, list) = text.split_once('=').unwrap_or((text, "0"));
        let words: Vec<_> = head.split([' ', '[', ']']).filter(|word| !word.is_empty()).collect();
        let (scalar, name, count) = match words[..] {
            [scalar, name] => (scalar, name, 1),
            [scalar, name, count] => (scalar, name, count.parse().map_err(Error::failed)?),
            _ => fail!("expected a type and a name"),
        };
        Ok((name.to_owned(), self.values(Scalar::parse(scalar)?, count, list)?))
    }

    /// Reads `NAME = VALUES`.
    fn expect(&mut self, text: &str) -> Result {
        let Some((wanted, list)) = text.split_once(" = ") else { fail!("expected a name and values") };
        let Some(initial) = self.initial(wanted) else { fail!("no argument has that name") };
        let values = (list != "?").then(|| self.values(initial.scalar, initial.count(), list)).transpose()?;
        for argument in &mut self.arguments {
            if let Argument::Buffer { name, expected, .. } = argument
                && name == wanted
            {
                *expected = values;
                return Ok(());
            }
        }
        fail!("that argument is no buffer")
    }

    fn values(&self, scalar: Scalar, count: usize, list: &str) -> Result<Values> {
        Values::parse(scalar, count, list, &|name, index| self.initial(name)?.integer(index.try_into().ok()?))
    }

    fn initial(&self, wanted: &str) -> Option<&Values> {
        self.arguments.iter().find_map(|argument| match argument {
            Argument::Buffer { name, initial, .. } | Argument::Value { name, initial } if name == wanted => {
                Some(initial)
            }
            _ => None,
        })
    }
}
