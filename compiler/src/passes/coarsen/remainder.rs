//! Turns a kernel's original blocks into a loop that finishes each lane by itself, from wherever lock step ended.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lockstep::step;
use super::shapes::{Shape, Shapes};
use crate::llvm::{Block, Builder, Opcode, Predicate, Type, Value};
use crate::passes::structure::pass_through;

pub struct Remainder<'a> {
    /// In the function's first block, where variables are declared.
    entry: &'a Builder,
    blocks: &'a [Block],
    shapes: &'a Shapes,
    first: Value,
    width: Value,
    /// The top of the loop over lanes.
    top: Builder,
    /// Variables for the current lane and for the number of the place to resume at.
    lane: Value,
    place: Value,
    places: Vec<Block>,
    /// Each value that is live at some place, with the variables that hold its lanes.
    saved: Vec<(Value, Vec<Value>)>,
}

impl<'a> Remainder<'a> {
    pub fn new(entry: &'a Builder, blocks: &'a [Block], shapes: &'a Shapes, first: Value, width: Value) -> Self {
        let [lane, place] = [(); 2].map(|()| entry.alloca(Type::int(32)));
        let top = entry.new_block();
        Self { entry, blocks, shapes, first, width, top, lane, place, places: Vec::new(), saved: Vec::new() }
    }

    /// Ends the block of `from` by handing the lanes over, to go on at the start of `place`.
    pub fn resume(&mut self, from: &Builder, place: Block, lanes_of: impl Fn(Value) -> Vec<Value>) {
        for value in self.live_at(place) {
            let lanes = lanes_of(value);
            let index = self.saved.iter().position(|&(saved, _)| saved == value).unwrap_or_else(|| {
                self.saved.push((value, lanes.iter().map(|_| self.entry.alloca(value.ty())).collect()));
                self.saved.len() - 1
            });
            for (lane, &variable) in lanes.into_iter().zip(&self.saved[index].1) {
                from.store(lane, variable);
            }
        }
        from.store(Value::u32(0), self.lane);
        from.store(Value::u32(self.places.len() as u32), self.place);
        from.jump(self.top.block());
        self.places.push(place);
    }

    /// The values that are made before a block and used from there on.
    fn live_at(&self, place: Block) -> Vec<Value> {
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for &block in self.blocks {
            block.successors().into_iter().for_each(|successor| predecessors.entry(successor).or_default().push(block));
        }
        let is_live = |&value: &Value| {
            let blocks_using = |user: Value| match user.is(Opcode::LLVMPHI) {
                true => user.incoming().into_iter().filter(|it| it.0 == value).map(|(_, from)| from).collect(),
                false => vec![user.block()],
            };
            let mut waiting: Vec<_> = value.users().into_iter().flat_map(blocks_using).collect();
            let mut seen = FxHashSet::default();
            while let Some(block) = waiting.pop() {
                if block != value.block() && seen.insert(block) {
                    waiting.extend(predecessors.get(&block).into_iter().flatten());
                }
            }
            seen.contains(&place)
        };
        let values = self.blocks.iter().flat_map(|block| block.instructions());
        values.filter(|&value| value != self.shapes.item).filter(is_live).collect()
    }

    pub fn finish(self) {
        let (top, word) = (&self.top, Type::int(32));
        let [mut dispatch, next, exit] = [(); 3].map(|()| top.new_block());
        let lane = top.load(word, self.lane);
        let item = top.add(self.first, lane);
        let remains = top.compare(Predicate::LLVMIntULT, lane, Value::u32(self.shapes.lanes));
        top.branch(
            top.and(remains, top.compare(Predicate::LLVMIntULT, item, self.width)),
            dispatch.block(),
            exit.block(),
        );
        exit.return_void();

        for (value, lanes) in &self.saved {
            let (own, mut current) = (self.entry.alloca(value.ty()), dispatch.load(value.ty(), lanes[0]));
            if let Shape::Linear(line) = self.shapes.of(*value)
                && line.stride != 0
            {
                current = step(&dispatch, current, line.stride, lane);
            }
            for (&variable, number) in lanes.iter().zip(0..).skip(1) {
                current = dispatch.select(dispatch.equals(lane, number), dispatch.load(value.ty(), variable), current);
            }
            dispatch.store(current, own);
            pass_through(*value, own);
        }
        next.store(next.add(lane, Value::u32(1)), self.lane);
        next.jump(top.block());
        self.shapes.item.replace(item);

        for (&place, number) in self.places.iter().zip(0..) {
            let others = dispatch.new_block();
            dispatch.branch(dispatch.equals(dispatch.load(word, self.place), number), place, others.block());
            dispatch = others;
        }
        dispatch.unreachable();
        for end in self.blocks.iter().map(|block| block.terminator()).filter(|end| end.is(Opcode::LLVMRet)) {
            Builder::before(end).jump(next.block());
            end.erase();
        }
    }
}
