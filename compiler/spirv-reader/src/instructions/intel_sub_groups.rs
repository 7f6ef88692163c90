//! The shuffles and the block reads and writes of `SPV_INTEL_subgroups`.

use spirv::Op;

use super::{Operation, Translated};
use crate::function::Function;
use crate::mangle::{signed, unsigned};
use crate::types::{INT, Space, Type};
use crate::value::Value;
use crate::{Result, unsupported};

impl Function<'_, '_> {
    pub(super) fn intel_sub_group(&mut self, o: &mut Operation) -> Translated {
        match o.op {
            Op::SubgroupShuffleINTEL => self.intel_shuffle::<1>("", o),
            Op::SubgroupShuffleXorINTEL => self.intel_shuffle::<1>("_xor", o),
            Op::SubgroupShuffleDownINTEL => self.intel_shuffle::<2>("_down", o),
            Op::SubgroupShuffleUpINTEL => self.intel_shuffle::<2>("_up", o),
            Op::SubgroupBlockReadINTEL => {
                let [pointer] = self.take(o)?;
                let pointer = self.block_pointer(&pointer, &o.ty)?;
                self.call(&block_name("read", &o.ty)?, &o.ty, &[unsigned(&pointer).pointing_to_const()])
            }
            Op::SubgroupBlockWriteINTEL => {
                let [pointer, data] = self.take(o)?;
                let pointer = self.block_pointer(&pointer, &data.ty)?;
                self.call(&block_name("write", &data.ty)?, &o.ty, &[unsigned(&pointer), unsigned(&data)])
            }
            Op::SubgroupImageBlockReadINTEL => {
                let [image, at] = self.take(o)?;
                self.call(&block_name("read", &o.ty)?, &o.ty, &[signed(&image), signed(&at)])
            }
            Op::SubgroupImageBlockWriteINTEL => {
                let [image, at, data] = self.take(o)?;
                self.call(&block_name("write", &data.ty)?, &o.ty, &[signed(&image), signed(&at), unsigned(&data)])
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    /// A shuffle with `N` operands of data. OpenCL C lacks some of the vector forms, so this goes lane by lane.
    fn intel_shuffle<const N: usize>(&mut self, suffix: &str, o: &mut Operation) -> Result<Value> {
        let (data, [index]) = (self.take::<N>(o)?, self.take(o)?);
        let index = unsigned(&self.resize(&index, &INT, false)?);
        let mut calls = vec![Vec::new(); o.ty.lanes() as usize];
        for operand in &data {
            for (arguments, lane) in calls.iter_mut().zip(self.lanes(operand)?) {
                arguments.push(signed(&lane));
            }
        }
        let (name, mut results) = (format!("intel_sub_group_shuffle{suffix}"), Vec::new());
        for mut arguments in calls {
            arguments.push(index.clone());
            results.push(self.call(&name, o.ty.scalar(), &arguments)?);
        }
        self.construct(&o.ty, &results)
    }

    /// SYCL reads blocks of local memory too.
    fn block_pointer(&mut self, pointer: &Value, data: &Type) -> Result<Value> {
        let space = if pointer.ty.pointer_parts()?.0 == Space::Local { Space::Local } else { Space::Global };
        self.cast_pointer(pointer, &data.scalar().clone().pointer(space))
    }
}

fn block_name(verb: &str, data: &Type) -> Result<String> {
    let letter = match data.scalar() {
        Type::Int(8) => 'c',
        Type::Int(16) => 's',
        Type::Int(32) => 'i',
        Type::Int(64) => 'l',
        _ => return Err(unsupported(format!("a block of {data}"))),
    };
    let lanes = if data.lanes() > 1 { data.lanes().to_string() } else { String::new() };
    Ok(format!("intel_sub_group_block_{verb}_u{letter}{lanes}"))
}
