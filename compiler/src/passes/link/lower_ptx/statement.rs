//! An `asm` statement while it is translated: reading and writing its operands, and calling the library for it.

use super::Checked;
use super::lexer::Number;
use super::mnemonic::UNKNOWN;
use super::parser::Operand;
use super::registers::{Register, Scopes, reinterpret};
use crate::llvm::{Builder, Function, Kind, Type, Value};
use crate::program::Program;

const WARP_SIZE: u32 = 32;

/// How the names of the library's functions start, for those that need a warp.
const WARP_FUNCTIONS: [&str; 6] = ["shfl", "vote", "activemask", "bar_warp", "_register_lane", "_register_warp"];

pub const WRONG_OPERANDS: &str = "the operands are not those that Scoria knows for the instruction";

pub struct Statement<'s, 'p> {
    pub program: &'s mut Program<'p>,
    pub scopes: &'s mut Scopes,
    pub build: Builder,
    /// `%0` and so on. An operand in memory has no register.
    numbered: Vec<Option<Register>>,
    outputs: Vec<Register>,
}

impl<'s, 'p> Statement<'s, 'p> {
    pub fn new(program: &'s mut Program<'p>, scopes: &'s mut Scopes, call: Value, constraints: &str) -> Checked<Self> {
        const MISMATCH: &str = "its constraints do not fit its operands";
        let (build, function) = (Builder::before(call), call.block().function());
        let (mut numbered, mut outputs) = (Vec::<Option<Register>>::new(), Vec::new());
        let (mut arguments, mut results) = (call.arguments().into_iter(), output_types(call.ty()).into_iter());
        for constraint in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')) {
            if constraint.contains('*') {
                arguments.next();
                numbered.push(None);
            } else if constraint.starts_with('=') {
                let register = Register::new(function, results.next().ok_or(MISMATCH)?);
                outputs.push(register);
                numbered.push(Some(register));
            } else {
                let value = arguments.next().ok_or(MISMATCH)?;
                // A number ties an input to that output, which is also how `+r` arrives.
                let mut register = match constraint.parse::<usize>() {
                    Ok(output) => *numbered.get(output).ok_or(MISMATCH)?,
                    Err(_) => Some(Register::new(function, value.ty())),
                };
                if let Some(register) = &mut register {
                    register.is_immediate = matches!(constraint, "n" | "i");
                    register.set(&build, value, false)?;
                }
                numbered.push(register);
            }
        }
        Ok(Self { program, scopes, build, numbered, outputs })
    }

    /// What the statement gives back, as its call's type `ty`.
    pub fn outputs(&self, ty: Type) -> Value {
        let values: Vec<_> = self.outputs.iter().map(|register| register.get(&self.build)).collect();
        match ty.kind() {
            Kind::Void | Kind::Struct => self.build.aggregate(ty, &values),
            _ => values[0],
        }
    }

    fn register(&mut self, operand: &Operand) -> Checked<Register> {
        match *operand {
            Operand::Numbered(number) => {
                self.numbered.get(number).copied().flatten().ok_or_else(|| format!("%{number} is not in a register"))
            }
            Operand::Named(name) => {
                let register = self.scopes.find(self.build.block().function(), name);
                register.ok_or_else(|| format!("'{name}' is not a register that is declared, or that Scoria knows"))
            }
            _ => Err(WRONG_OPERANDS.into()),
        }
    }

    /// A register's value in its own type, which may be a pointer.
    pub fn read_register(&mut self, operand: &Operand) -> Checked<Value> {
        Ok(self.register(operand)?.get(&self.build))
    }

    pub fn read(&mut self, operand: &Operand, ty: Type) -> Checked<Value> {
        match operand {
            Operand::Number(number) => self.literal(*number, ty),
            Operand::Not(predicate) if ty == Type::int(1) => {
                let value = self.read(predicate, ty)?;
                Ok(self.build.xor(value, ty.constant(1)))
            }
            _ => {
                let (value, is_signed) = match self.register(operand) {
                    Ok(register) => (register.get(&self.build), register.is_immediate),
                    Err(cause) => (self.special_register(operand)?.ok_or(cause)?, false),
                };
                reinterpret(&self.build, value, ty, is_signed)
            }
        }
    }

    fn special_register(&mut self, operand: &Operand) -> Checked<Option<Value>> {
        let Operand::Named(name) = operand else { return Ok(None) };
        let Some(name) = name.strip_prefix('%') else { return Ok(None) };
        let name = format!("_register_{}", name.replace('.', "_"));
        if !scoria_library::defines(&format!("__ptx_{name}")) {
            return Ok(None);
        }
        self.call(&name, &[]).map(Some)
    }

    fn literal(&self, number: Number, ty: Type) -> Checked<Value> {
        let bits = match (number, ty.bits()) {
            (Number::Integer(value), 1) => i64::from(value != 0),
            (Number::Integer(value), _) if value == 0 || !ty.is_float() => value,
            (Number::Single(bits), 32) => bits.into(),
            (Number::Single(bits), 64) => f64::from(f32::from_bits(bits)).to_bits() as i64,
            (Number::Double(value), 32) => (value as f32).to_bits().into(),
            (Number::Double(value), 64) => value.to_bits() as i64,
            _ => return Err("a number has the wrong type".into()),
        };
        Ok(self.build.bitcast(Type::int(ty.bits()).constant(bits), ty))
    }

    pub fn write(&mut self, operand: &Operand, value: Value) -> Checked<()> {
        self.write_extended(operand, value, false)
    }

    /// A signed value fills a wider register with its sign.
    pub fn write_extended(&mut self, operand: &Operand, value: Value, is_signed: bool) -> Checked<()> {
        match operand {
            Operand::Sink => Ok(()),
            _ => self.register(operand)?.set(&self.build, value, is_signed),
        }
    }

    /// Declares a built-in.
    pub fn built_in(&mut self, symbol: &str) -> Checked<(Function, Vec<Type>)> {
        let function = self.program.library.function(symbol).ok_or(UNKNOWN)?;
        let parameters: Vec<_> = function.parameters().into_iter().map(Value::ty).collect();
        let has_doubles =
            parameters.iter().chain([&function.signature().result()]).any(|ty| ty.kind() == Kind::Float(64));
        if has_doubles && !self.program.device.fp64 {
            return Err("the device has no doubles".into());
        }
        Ok((self.program.module.declare(symbol, function.signature()), parameters))
    }

    /// Declares a function of `ptx.cl`, and gives the types of its parameters too.
    pub fn function(&mut self, name: &str) -> Checked<(Function, Vec<Type>)> {
        let needs_warp = WARP_FUNCTIONS.iter().any(|start| name.starts_with(start));
        if needs_warp && self.program.entries.iter().any(|entry| self.program.sub_group_size(entry) < WARP_SIZE) {
            return Err(format!("a warp needs a device with sub-groups of {WARP_SIZE}"));
        }
        self.built_in(&format!("__ptx_{name}"))
    }

    pub fn call(&mut self, name: &str, arguments: &[Value]) -> Checked<Value> {
        let (function, _) = self.function(name)?;
        Ok(self.build.call(function, arguments))
    }

    pub fn read_all(&mut self, operands: &[Operand], types: &[Type]) -> Checked<Vec<Value>> {
        if operands.len() != types.len() {
            return Err(WRONG_OPERANDS.into());
        }
        operands.iter().zip(types).map(|(operand, &ty)| self.read(operand, ty)).collect()
    }
}

fn output_types(result: Type) -> Vec<Type> {
    match result.kind() {
        Kind::Void | Kind::Struct => result.members(),
        _ => vec![result],
    }
}
