//! Interprets one workgroup of a shader that has only integers, and no private arrays.
//!
//! Blocks come in the order of their constructs. So the invocations of a sub-group that are least far on run next, and
//! they meet wherever a GPU's would.

use std::collections::HashMap;

use spirv::{BuiltIn, Decoration, GroupOperation, Op, Scope, StorageClass};

/// Where things are in the one memory. The push constants are first, and hold the buffer's address.
const LOCAL: u64 = 256;
const BUFFER: u64 = 1 << 16;

/// The components of a vector. A scalar has only the first.
type Value = [u64; 4];

#[derive(Clone, Copy, Default)]
struct Type {
    bits: u32,
    components: usize,
}

#[derive(Clone)]
struct Invocation {
    index: usize,
    /// The instruction that it runs next, or `ENDED`.
    next: usize,
    block: u32,
    values: Vec<Value>,
}

const ENDED: usize = usize::MAX;

#[derive(Default)]
struct Machine<'a> {
    code: Vec<(Op, &'a [u32])>,
    /// Of each type, and of each value.
    types: Vec<Type>,
    labels: HashMap<u32, usize>,
    built_ins: HashMap<u32, BuiltIn>,
    memory: Vec<u8>,
}

/// Gives a word for each invocation, from the buffer that is the kernel's only argument.
pub fn run(module: &[u8], invocations: usize, width: usize) -> Vec<u32> {
    let words: Vec<_> = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (mut machine, first) = Machine::load(&words);
    machine.memory = vec![0; BUFFER as usize + 4 * invocations];
    machine.memory[..8].copy_from_slice(&BUFFER.to_le_bytes());
    let mut all: Vec<_> = (0..invocations).map(|index| Invocation { index, ..first.clone() }).collect();
    while all.iter().any(|invocation| invocation.next != ENDED) {
        all.chunks_mut(width).for_each(|sub_group| machine.run_to_barrier(sub_group));
    }
    machine.memory[BUFFER as usize..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn scalar(value: impl Into<u64>) -> Value {
    [value.into(), 0, 0, 0]
}

fn signed(value: u64, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

impl<'a> Machine<'a> {
    /// Also gives an invocation that is about to start.
    fn load(words: &'a [u32]) -> (Self, Invocation) {
        let ids = words[3] as usize;
        let mut machine = Self { types: vec![Type::default(); ids], ..Self::default() };
        let mut first = Invocation { index: 0, next: 0, block: 0, values: vec![[0; 4]; ids] };
        let mut rest = &words[5..];
        while let Some(&head) = rest.first() {
            let (op, operands) = (Op::from_u32(head & 0xffff).unwrap(), &rest[1..head as usize >> 16]);
            rest = &rest[head as usize >> 16..];
            machine.declare(op, operands, &mut first);
            machine.code.push((op, operands));
        }
        (machine, first)
    }

    fn declare(&mut self, op: Op, operands: &[u32], first: &mut Invocation) {
        let id = |index: usize| operands[index] as usize;
        let of = |bits| Type { bits, components: 1 };
        match op {
            Op::Decorate if operands[1] == Decoration::BuiltIn as u32 => {
                self.built_ins.insert(operands[0], BuiltIn::from_u32(operands[2]).unwrap());
            }
            Op::TypeBool => self.types[id(0)] = of(1),
            Op::TypeInt => self.types[id(0)] = of(operands[1]),
            Op::TypePointer => self.types[id(0)] = of(64),
            Op::TypeVector => self.types[id(0)] = Type { components: id(2), ..self.types[id(1)] },
            Op::TypeStruct => self.types[id(0)] = Type { components: operands.len() - 1, ..self.types[id(1)] },
            Op::Constant | Op::SpecConstant | Op::ConstantTrue | Op::ConstantFalse => {
                let truth = u64::from(op == Op::ConstantTrue);
                first.values[id(1)][0] = operands[2..].iter().rfold(truth, |high, &word| high << 32 | u64::from(word));
                self.types[id(1)] = self.types[id(0)];
            }
            Op::ConstantComposite => {
                for (index, &member) in operands[2..].iter().enumerate() {
                    first.values[id(1)][index] = first.values[member as usize][0];
                }
                self.types[id(1)] = self.types[id(0)];
            }
            Op::Variable if operands[2] == StorageClass::Workgroup as u32 => first.values[id(1)] = scalar(LOCAL),
            Op::Function => first.next = self.code.len() + 1,
            Op::Label => drop(self.labels.insert(operands[0], self.code.len())),
            Op::Phi => self.types[id(1)] = self.types[id(0)],
            _ => {}
        }
    }

    fn run_to_barrier(&mut self, sub_group: &mut [Invocation]) {
        while let Some(at) = sub_group.iter().map(|invocation| invocation.next).min().filter(|&at| at != ENDED) {
            let active: Vec<_> = (0..sub_group.len()).filter(|&lane| sub_group[lane].next == at).collect();
            let (op, operands) = self.code[at];
            let is_collective =
                (Op::GroupNonUniformElect as u32..=Op::GroupNonUniformLogicalXor as u32).contains(&(op as u32));
            for &lane in &active {
                sub_group[lane].next += 1;
                let result = match is_collective {
                    true => Some(self.collective(op, operands, sub_group, &active, lane)),
                    false => self.step(op, operands, &mut sub_group[lane]),
                };
                if let Some(result) = result {
                    let ty = self.types[operands[0] as usize];
                    self.types[operands[1] as usize] = ty;
                    sub_group[lane].values[operands[1] as usize] = result.map(|bits| bits & u64::MAX >> (64 - ty.bits));
                }
            }
            if op == Op::ControlBarrier && sub_group[0].values[operands[0] as usize][0] == Scope::Workgroup as u64 {
                return assert_eq!(active.len(), sub_group.len(), "some invocations miss a barrier");
            }
        }
    }

    /// Gives the result, if the instruction has one.
    fn step(&mut self, op: Op, operands: &[u32], own: &mut Invocation) -> Option<Value> {
        let value = |index: usize| own.values[operands[index] as usize];
        match op {
            Op::Label => own.block = operands[0],
            Op::Branch => self.enter(operands[0], own),
            Op::BranchConditional => self.enter(operands[if value(0)[0] == 1 { 1 } else { 2 }], own),
            Op::Return => own.next = ENDED,
            Op::Store => {
                let (ty, address) = (self.types[operands[1] as usize], value(0)[0] as usize);
                let bytes = |bits: &u64| bits.to_le_bytes().into_iter().take(ty.bits as usize / 8);
                let stored: Vec<_> = value(1)[..ty.components].iter().flat_map(bytes).collect();
                self.memory[address..address + stored.len()].copy_from_slice(&stored);
            }
            Op::Phi | Op::SelectionMerge | Op::LoopMerge | Op::ControlBarrier | Op::MemoryBarrier => {}
            _ => return Some(self.compute(op, operands, own)),
        }
        None
    }

    fn enter(&self, block: u32, own: &mut Invocation) {
        own.next = self.labels[&block];
        let phis = self.code[own.next + 1..].iter().take_while(|&&(op, _)| op == Op::Phi);
        let incoming = |pairs: &[u32]| pairs.chunks(2).find(|pair| pair[1] == own.block).unwrap()[0] as usize;
        let taken: Vec<_> = phis.map(|(_, operands)| (operands[1], own.values[incoming(&operands[2..])])).collect();
        for (phi, value) in taken {
            own.values[phi as usize] = value;
        }
    }

    fn compute(&self, op: Op, operands: &[u32], own: &Invocation) -> Value {
        let value = |index: usize| own.values[operands[index] as usize];
        let (ty, from) = (self.types[operands[0] as usize], self.types[operands[2] as usize]);
        let a = value(2)[0];
        match op {
            Op::Load if self.built_ins.contains_key(&operands[2]) => {
                assert_eq!(self.built_ins[&operands[2]], BuiltIn::LocalInvocationIndex);
                scalar(own.index as u64)
            }
            Op::Load => {
                let mut components = self.memory[a as usize..].chunks(ty.bits as usize / 8).take(ty.components);
                let number = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
                [(); 4].map(|()| components.next().map_or(0, number))
            }
            // Every array is one of words.
            Op::AccessChain => scalar(a + 4 * value(operands.len() - 1)[0]),
            Op::CompositeConstruct => {
                [2, 3, 4, 5].map(|index| if index < operands.len() { value(index)[0] } else { 0 })
            }
            Op::CompositeExtract => scalar(value(2)[operands[3] as usize]),
            Op::Select => value(if a == 1 { 3 } else { 4 }),
            Op::Bitcast if from.components == 2 => scalar(a | value(2)[1] << 32),
            Op::UConvert | Op::ConvertUToPtr => scalar(a),
            Op::SConvert => scalar(signed(a, from.bits) as u64),
            Op::BitCount => scalar(a.count_ones()),
            Op::UMulExtended => {
                let product = u128::from(a) * u128::from(value(3)[0]);
                [product as u64, (product >> from.bits) as u64, 0, 0]
            }
            _ => scalar(binary(op, a, operands.get(3).map_or(0, |_| value(3)[0]), from.bits)),
        }
    }

    fn collective(&self, op: Op, operands: &[u32], sub_group: &[Invocation], active: &[usize], lane: usize) -> Value {
        let of = |lane: usize, index: usize| sub_group[lane].values[operands[index] as usize];
        let from = |source: u64| if active.contains(&(source as usize)) { of(source as usize, 3) } else { [0xbad; 4] };
        let set_lanes = |ballot: Value| (0..128).filter(move |bit| ballot[bit / 32] >> (bit % 32) & 1 == 1);
        let is_taken = |other: &usize| match GroupOperation::from_u32(operands[3]).unwrap() {
            GroupOperation::InclusiveScan => *other <= lane,
            GroupOperation::ExclusiveScan => *other < lane,
            GroupOperation::ClusteredReduce => ((other ^ lane) as u64) < of(lane, 5)[0],
            _ => true,
        };
        let voters = || active.iter().filter(|&&other| of(other, 3)[0] == 1);
        let folded = || active.iter().copied().filter(is_taken).map(|other| of(other, 4)[0]);
        let bits = self.types[operands[0] as usize].bits;
        let (signed_values, highest) = (|| folded().map(|value| signed(value, bits)), i64::MAX >> (64 - bits));
        match op {
            Op::GroupNonUniformElect => scalar(lane == active[0]),
            Op::GroupNonUniformAll => scalar(voters().count() == active.len()),
            Op::GroupNonUniformAny => scalar(voters().count() > 0),
            Op::GroupNonUniformBroadcastFirst => of(active[0], 3),
            Op::GroupNonUniformShuffle => from(of(lane, 4)[0]),
            Op::GroupNonUniformShuffleXor => from(lane as u64 ^ of(lane, 4)[0]),
            Op::GroupNonUniformBallot => {
                [0, 1, 2, 3].map(|word| voters().filter(|&it| it / 32 == word).map(|it| 1 << (it % 32)).sum())
            }
            Op::GroupNonUniformBallotBitCount => scalar(set_lanes(of(lane, 4)).filter(is_taken).count() as u64),
            Op::GroupNonUniformBallotFindLSB => scalar(set_lanes(of(lane, 3)).min().unwrap_or(0) as u64),
            Op::GroupNonUniformBallotFindMSB => scalar(set_lanes(of(lane, 3)).max().unwrap_or(0) as u64),
            Op::GroupNonUniformIAdd => scalar(folded().fold(0, u64::wrapping_add)),
            Op::GroupNonUniformBitwiseXor => scalar(folded().fold(0, |a, b| a ^ b)),
            Op::GroupNonUniformUMin => scalar(folded().fold(u64::MAX, u64::min)),
            Op::GroupNonUniformUMax => scalar(folded().fold(0, u64::max)),
            Op::GroupNonUniformSMin => scalar(signed_values().fold(highest, i64::min) as u64),
            Op::GroupNonUniformSMax => scalar(signed_values().fold(!highest, i64::max) as u64),
            _ => panic!("{op:?} is not interpreted"),
        }
    }
}

fn binary(op: Op, a: u64, b: u64, bits: u32) -> u64 {
    let (x, y) = (signed(a, bits), signed(b, bits));
    match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a / b,
        Op::UMod => a % b,
        Op::ShiftLeftLogical => a.wrapping_shl(b as u32),
        Op::ShiftRightLogical => a.wrapping_shr(b as u32),
        Op::ShiftRightArithmetic => x.wrapping_shr(b as u32) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor | Op::LogicalNotEqual => a ^ b,
        Op::IEqual => (a == b).into(),
        Op::INotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x < y).into(),
        Op::SLessThanEqual => (x <= y).into(),
        Op::SGreaterThan => (x > y).into(),
        Op::SGreaterThanEqual => (x >= y).into(),
        _ => panic!("{op:?} is not interpreted"),
    }
}
