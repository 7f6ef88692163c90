//! The integer expressions that give a kernel test's values: C's operators and precedence over 128-bit integers,
//! with `i` for the element's index, `name[index]` for an argument's initial value and `noise(x)` for 64 random bits.

use std::iter::Peekable;

use crate::random::Rng;
use crate::{Error, Result, ensure, fail};

#[derive(Debug)]
pub enum Formula {
    Number(i128),
    Index,
    Noise(Box<Formula>),
    Element(String, Box<Formula>),
    Binary(Operator, Box<[Formula; 2]>),
    Choice(Box<[Formula; 3]>),
}

type Operator = fn(i128, i128) -> Option<i128>;

/// Binary operators with their precedence.
const OPERATORS: &[(&str, u8, Operator)] = &[
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("|", 3, |a, b| Some(a | b)),
    ("^", 4, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("==", 6, |a, b| Some((a == b).into())),
    ("!=", 6, |a, b| Some((a != b).into())),
    ("<", 7, |a, b| Some((a < b).into())),
    (">", 7, |a, b| Some((a > b).into())),
    ("<=", 7, |a, b| Some((a <= b).into())),
    (">=", 7, |a, b| Some((a >= b).into())),
    ("<<", 8, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 8, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("+", 9, |a, b| Some(a.wrapping_add(b))),
    ("-", 9, |a, b| Some(a.wrapping_sub(b))),
    ("*", 10, |a, b| Some(a.wrapping_mul(b))),
    ("/", 10, i128::checked_div),
    ("%", 10, i128::checked_rem),
];

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser(tokens(text).into_iter().peekable());
        let formula = parser.choice()?;
        ensure!(parser.0.next().is_none(), "{text:?} goes on after its end");
        Ok(formula)
    }

    /// `None` for a division by zero, a bad shift or an element that does not exist.
    pub fn evaluate(&self, i: i128, element: &dyn Fn(&str, i128) -> Option<i128>) -> Option<i128> {
        let value = |formula: &Self| formula.evaluate(i, element);
        match self {
            Self::Number(number) => Some(*number),
            Self::Index => Some(i),
            Self::Noise(seed) => Some(Rng::with_seed(value(seed)? as u64).u64(..).into()),
            Self::Element(name, index) => element(name, value(index)?),
            Self::Binary(operator, sides) => operator(value(&sides[0])?, value(&sides[1])?),
            Self::Choice(parts) => value(&parts[if value(&parts[0])? != 0 { 1 } else { 2 }]),
        }
    }
}

fn tokens(text: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim());
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let operator = OPERATORS.iter().filter(|(name, ..)| rest.starts_with(name)).map(|(name, ..)| name.len()).max();
        let (token, after) = rest.split_at(operator.unwrap_or(word.max(first.len_utf8())));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

struct Parser<'a>(Peekable<std::vec::IntoIter<&'a str>>);

impl Parser<'_> {
    fn choice(&mut self) -> Result<Formula> {
        let condition = self.binary(0)?;
        if self.0.next_if_eq(&"?").is_none() {
            return Ok(condition);
        }
        Ok(Formula::Choice(Box::new([condition, self.up_to(":")?, self.choice()?])))
    }

    fn up_to(&mut self, end: &str) -> Result<Formula> {
        let formula = self.choice()?;
        ensure!(self.0.next() == Some(end), "expected {end:?}");
        Ok(formula)
    }

    fn binary(&mut self, above: u8) -> Result<Formula> {
        let mut left = self.operand()?;
        while let Some(&(_, precedence, operator)) = self
            .0
            .peek()
            .and_then(|token| OPERATORS.iter().find(|(name, precedence, _)| name == token && *precedence > above))
        {
            self.0.next();
            left = Formula::Binary(operator, Box::new([left, self.binary(precedence)?]));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Formula> {
        let Some(token) = self.0.next() else { fail!("a value is missing") };
        Ok(match token {
            "(" => self.up_to(")")?,
            "-" => Formula::Binary(|a, b| Some(a - b), Box::new([Formula::Number(0), self.operand()?])),
            "i" => Formula::Index,
            "noise" => Formula::Noise(Box::new(self.operand()?)),
            name if self.0.next_if_eq(&"[").is_some() => Formula::Element(name.to_owned(), Box::new(self.up_to("]")?)),
            number => {
                let parsed =
                    number.strip_prefix("0x").map_or_else(|| number.parse(), |hex| i128::from_str_radix(hex, 16));
                Formula::Number(parsed.map_err(|_| Error::Failed(format!("{number:?} is no number")))?)
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(text: &str) -> Option<i128> {
        Formula::parse(text).unwrap().evaluate(5, &|name, index| (name == "a").then_some(index * 100))
    }

    #[test]
    fn follows_c() {
        assert_eq!(value("1 + 2 * i << 1 | 0x100"), Some(0x116));
        assert_eq!(value("10 - 3 - 2"), Some(5));
        assert_eq!(value("-7 / 2 + -7 % 2"), Some(-4));
        assert_eq!(value("i < 5 ? 1 / 0 : i <= 5 ? a[i + 1] : 3"), Some(600));
    }

    #[test]
    fn refuses_what_has_no_value() {
        assert_eq!((value("1 / 0"), value("b[0]")), (None, None));
        assert!(["", "1 +", "(1", "1 2", "j"].iter().all(|text| Formula::parse(text).is_err()));
    }
}
