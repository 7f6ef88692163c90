//! The physical layout of a module: words, instructions and operands.

use spirv::Op;

use crate::{Error, Result, VERSIONS, malformed, unsupported};

pub type Id = u32;

const HEADER_WORDS: usize = 5;

/// The module's words in the host's byte order, once its header is checked.
pub fn words(bytes: &[u8]) -> Result<Vec<u32>> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    if !rest.is_empty() || chunks.len() < HEADER_WORDS {
        return Err(malformed("the size is not that of a header and whole words"));
    }
    let orders = [u32::from_le_bytes, u32::from_be_bytes];
    let decode = orders.into_iter().find(|decode| decode(chunks[0]) == spirv::MAGIC_NUMBER);
    let decode = decode.ok_or_else(|| malformed("the magic number is missing"))?;
    let [_, major, minor, _] = decode(chunks[1]).to_be_bytes();
    if !VERSIONS.contains(&[major.into(), minor.into()]) {
        return Err(unsupported(format!("version {major}.{minor}")));
    }
    Ok(chunks.iter().copied().map(decode).collect())
}

/// Splits what [`words`] gave into instructions.
pub fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>> {
    let (mut offset, mut instructions) = (HEADER_WORDS, Vec::new());
    while let Some(&first) = words.get(offset) {
        let (length, opcode) = ((first >> 16) as usize, first & 0xFFFF);
        let operands = words.get(offset + 1..offset + length);
        let operands =
            operands.ok_or_else(|| malformed(format!("the instruction at word {offset} has a bad length")))?;
        let op = Op::from_u32(opcode).unwrap_or(Op::Nop);
        instructions.push(Instruction { op, opcode, offset, operands: Operands(operands) });
        offset += length;
    }
    Ok(instructions)
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    /// `Nop` if the opcode is unknown. Only a build has a log in which to say that.
    pub op: Op,
    opcode: u32,
    offset: usize,
    operands: Operands<'a>,
}

impl<'a> Instruction<'a> {
    pub fn check_known(&self) -> Result {
        let Self { op, opcode, offset, .. } = *self;
        if op as u32 == opcode { Ok(()) } else { Err(unsupported(format!("the opcode {opcode} at word {offset}"))) }
    }

    /// Hands the instruction to `read`, and makes an error say which instruction it is about.
    pub fn read<T>(mut self, read: impl FnOnce(Op, &mut Operands<'a>) -> Result<T>) -> Result<T> {
        read(self.op, &mut self.operands).map_err(|mut error| {
            let (Error::Malformed(what) | Error::Unsupported(what)) = &mut error;
            *what = format!("Op{:?} at word {}: {what}", self.op, self.offset);
            error
        })
    }
}

/// The operands that are not read yet.
#[derive(Clone, Copy)]
pub struct Operands<'a>(&'a [u32]);

impl Iterator for Operands<'_> {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }
}

impl Operands<'_> {
    pub fn word(&mut self) -> Result<u32> {
        self.next().ok_or_else(|| malformed("an operand is missing"))
    }

    /// A literal number, which takes two words if it is wider than one.
    pub fn number(&mut self, bits: u32) -> Result<u64> {
        Ok(u64::from(self.word()?) | if bits > 32 { u64::from(self.word()?) << 32 } else { 0 })
    }

    /// A member of one of SPIR-V's enumerations, given its `from_u32`.
    pub fn choice<T>(&mut self, decode: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word()?;
        decode(word).ok_or_else(|| malformed(format!("{word} is not a {}", std::any::type_name::<T>())))
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes: Vec<u8> = self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        self.0 = self.0.get(bytes.len() / 4 + 1..).ok_or_else(|| malformed("a string does not end"))?;
        String::from_utf8(bytes).map_err(|_| malformed("a string is not UTF-8"))
    }
}
