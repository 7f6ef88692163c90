//! Picks the way to emit each instruction, and emits those that only move scalars about.

use spirv::Op;

use super::Emitter;
use super::parts::{self, OFFSET};
use super::writer::{Part, U64};
use crate::address::{BIAS, TAG_SHIFT, tag};
use crate::error::{Error, Result};
use crate::llvm::Opcode::*;
use crate::llvm::{Space, Type, Value};

impl Emitter<'_> {
    pub fn instruction(&mut self, instruction: Value) -> Result<Vec<Part>> {
        let (ty, opcode) = (instruction.ty(), instruction.opcode().expect("an instruction"));
        let operand = |index| instruction.operand(index);
        if let Some(parts) = self.arithmetic_in_pairs(instruction) {
            return Ok(parts);
        }
        Ok(match opcode {
            LLVMCall => self.call(instruction)?,
            LLVMAlloca => vec![self.alloca(instruction)],
            LLVMGetElementPtr => vec![self.offset_pointer(instruction)?],
            LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg => self.access(instruction)?,
            LLVMFreeze => self.parts(operand(0)),
            LLVMBitCast => {
                let parts = self.parts(operand(0));
                self.repack(&parts, &parts::types_of(operand(0).ty())?, &parts::types_of(ty)?)
            }
            LLVMExtractValue | LLVMInsertValue => {
                let (mut whole, range) = (self.parts(operand(0)), field_parts(operand(0).ty(), instruction.indices())?);
                if opcode == LLVMExtractValue {
                    return Ok(whole[range].to_vec());
                }
                whole.splice(range, self.parts(operand(1)));
                whole
            }
            LLVMExtractElement => self.extract_element(operand(0), operand(1)),
            LLVMInsertElement => self.insert_element(operand(0), operand(1), operand(2)),
            LLVMShuffleVector => {
                let elements = [self.elements(operand(0)), self.elements(operand(1))].concat();
                instruction.shuffle_mask().flat_map(|index| elements[index.unwrap_or(0)].clone()).collect()
            }
            _ => {
                let operands: Vec<_> = instruction.operands().map(|operand| self.elements(operand)).collect();
                let mut parts = Vec::new();
                for index in 0..ty.components() as usize {
                    let operands: Vec<_> = operands.iter().map(|all| &all[index % all.len()][..]).collect();
                    parts.extend(self.element(instruction, &operands)?);
                }
                parts
            }
        })
    }

    /// The parts of each element of a vector, or all those of another value.
    fn elements(&mut self, value: Value) -> Vec<Vec<Part>> {
        let parts = self.parts(value);
        parts.chunks(parts.len().max(1) / value.ty().components() as usize).map(<[_]>::to_vec).collect()
    }

    /// One element of the result of an instruction that works element by element.
    fn element(&mut self, instruction: Value, operands: &[&[Part]]) -> Result<Vec<Part>> {
        let opcode = instruction.opcode().expect("an instruction");
        let (from, to) = (instruction.operands().next().map_or(Type::void(), Value::ty), instruction.ty());
        Ok(match (opcode, operands) {
            (LLVMSelect, &[condition, then, otherwise]) => self.out.select_parts(condition[0], then, otherwise),
            (LLVMICmp, &[a, b]) => vec![self.compare_any(instruction.predicate(), a, b, from)],
            (LLVMFCmp, &[a, b]) => vec![self.compare_floats(instruction.float_predicate(), a[0], b[0])],
            (LLVMFNeg | LLVMFAdd | LLVMFSub | LLVMFMul, _) => vec![self.float_arithmetic(instruction, operands)],
            (LLVMTrunc | LLVMZExt | LLVMSExt, &[a]) => self.resize(a, from.bits(), to.bits(), opcode == LLVMSExt),
            (LLVMFPTrunc | LLVMFPExt | LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP, &[a]) => {
                vec![self.convert_float(instruction, a[0])]
            }
            (LLVMPtrToInt | LLVMPtrToAddr, &[a]) => {
                let address = self.part_bits(a[0], parts::types_of(from.scalar())?[0]);
                self.resize(&[address], 64, to.bits(), false)
            }
            (LLVMIntToPtr, &[a]) => {
                let address = self.resize(a, from.bits(), 64, false)[0];
                vec![self.part_from_bits(address, parts::types_of(to.scalar())?[0])]
            }
            (LLVMAddrSpaceCast, &[a]) => vec![self.cast_space(a[0], from.space(), to.space())],
            (_, &[a, b]) => self.integer_arithmetic(opcode, a, b, to.bits()),
            _ => return Err(Error::program(format!("this instruction is not part of OpenCL: {instruction}"))),
        })
    }

    fn extract_element(&mut self, vector: Value, index: Value) -> Vec<Part> {
        let elements = self.elements(vector);
        if let Some(index) = index.as_int() {
            return elements[index as usize % elements.len()].clone();
        }
        elements.iter().zip(0..).skip(1).fold(elements[0].clone(), |earlier, (element, position)| {
            let is_this = self.is_index(index, position);
            self.out.select_parts(is_this, element, &earlier)
        })
    }

    fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Vec<Part> {
        let (elements, new) = (self.elements(vector), self.parts(element));
        let mut updated = |(old, position): (Vec<Part>, u64)| match index.as_int() {
            Some(index) if index == position => new.clone(),
            Some(_) => old,
            None => {
                let is_this = self.is_index(index, position);
                self.out.select_parts(is_this, &new, &old)
            }
        };
        elements.into_iter().zip(0..).flat_map(&mut updated).collect()
    }

    fn is_index(&mut self, index: Value, position: u64) -> Part {
        let parts = self.parts(index);
        let index = self.resize(&parts, index.ty().bits(), 32, false)[0];
        self.out.test_constant(Op::IEqual, index, position)
    }

    fn cast_space(&mut self, pointer: Part, from: Option<Space>, to: Option<Space>) -> Part {
        match (from.and_then(tag), to.and_then(tag)) {
            (Some(tag), None) => {
                let is_null = self.out.test_constant(Op::IEqual, pointer, BIAS.wrapping_neg());
                let offset = self.out.convert(Op::SConvert, pointer, U64);
                let tagged = self.out.with_constant(Op::IAdd, offset, (tag << TAG_SHIFT) + BIAS);
                let null = self.out.constant(U64, 0);
                self.out.select(is_null, null, tagged)
            }
            (None, Some(_)) => self.part_from_bits(pointer, OFFSET),
            _ => pointer,
        }
    }
}

/// Which parts of an aggregate hold the field that `indices` lead to.
fn field_parts(mut ty: Type, indices: &[u32]) -> Result<std::ops::Range<usize>> {
    let mut start = 0;
    for &index in indices {
        let members = ty.members();
        for &earlier in &members[..index as usize] {
            start += parts::types_of(earlier)?.len();
        }
        ty = members[index as usize];
    }
    Ok(start..start + parts::types_of(ty)?.len())
}
