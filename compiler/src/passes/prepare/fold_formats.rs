//! Makes constants of the formats of a variant's images, and of its samplers. The library's code for all other channel
//! orders, types, addressing modes and filters then goes.
//!
//! Needs: rounding pinned, and image properties read as parameters.
//! Leaves: no read of a format or a sampler that is known.

use scoria_interface::{Format, ImageProperty, Parameter};

use crate::error::Result;
use crate::intrinsic::{Intrinsic, parameter_read_by};
use crate::program::Program;

pub fn run(program: &mut Program) -> Result<()> {
    for read in Intrinsic::Parameter.calls(program.module) {
        let Some((parameter @ (Parameter::Argument(index) | Parameter::Image(index, _)), _)) = parameter_read_by(read)
        else {
            continue;
        };
        let value = match (parameter, program.argument_facts(index as usize).format) {
            (Parameter::Image(_, ImageProperty::ChannelOrder), Some(Format::Image { order, .. })) => order,
            (Parameter::Image(_, ImageProperty::ChannelType), Some(Format::Image { data_type, .. })) => data_type,
            (Parameter::Argument(_), Some(Format::Sampler(bits))) => bits,
            _ => continue,
        };
        read.replace(read.ty().constant(value.into()));
    }
    Ok(())
}
