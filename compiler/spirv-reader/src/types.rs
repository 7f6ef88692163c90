//! SPIR-V's types. They display as LLVM's.

use std::fmt::{self, Display};
use std::rc::Rc;

use spirv::{AccessQualifier, Decoration, Dim, Op, StorageClass};

use crate::binary::{Id, Operands};
use crate::module::Module;
use crate::{Result, malformed, unsupported};

/// The address spaces of the spir64 target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

impl Space {
    pub fn read(operands: &mut Operands) -> Result<Self> {
        Ok(match operands.choice(StorageClass::from_u32)? {
            // A function that uses a built-in variable gets a private copy.
            StorageClass::Function | StorageClass::Input => Self::Private,
            StorageClass::CrossWorkgroup | StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA => {
                Self::Global
            }
            StorageClass::UniformConstant => Self::Constant,
            StorageClass::Workgroup => Self::Local,
            StorageClass::Generic => Self::Generic,
            other => return Err(unsupported(format!("the storage class {other:?}"))),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Image {
    dim: Dim,
    pub depth: bool,
    pub arrayed: bool,
    pub access: AccessQualifier,
}

impl Image {
    /// The name in OpenCL C, less its `_t`.
    pub fn name(self) -> String {
        let shape = if self.dim == Dim::DimBuffer { "1d_buffer".to_owned() } else { format!("{}d", self.axes()) };
        format!("image{shape}{}{}", if self.arrayed { "_array" } else { "" }, if self.depth { "_depth" } else { "" })
    }

    pub fn axes(self) -> usize {
        match self.dim {
            Dim::Dim2D => 2,
            Dim::Dim3D => 3,
            _ => 1,
        }
    }
}

#[derive(PartialEq, Eq)]
pub struct Struct {
    pub id: Id,
    pub members: Vec<Type>,
    pub packed: bool,
    leaves: u64,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    Void,
    /// A Boolean is one bit wide.
    Int(u32),
    Float(u32),
    Vector(Rc<Type>, u32),
    Array(Rc<Type>, u64),
    Struct(Rc<Struct>),
    /// The pointee is `Void` where the pointer was declared ahead of it.
    Pointer(Space, Rc<Type>),
    Image(Image),
    Sampler,
    Event,
    ReserveId,
    Pipe(AccessQualifier),
}

pub const BOOL: Type = Type::Int(1);
pub const INT: Type = Type::Int(32);
pub const SIZE: Type = Type::Int(64);

impl Type {
    pub fn vector(self, lanes: u32) -> Self {
        Self::Vector(Rc::new(self), lanes)
    }

    pub fn pointer(self, space: Space) -> Self {
        Self::Pointer(space, Rc::new(self))
    }

    /// A vector's component, or the type itself.
    pub fn scalar(&self) -> &Self {
        if let Self::Vector(component, _) = self { component } else { self }
    }

    pub fn lanes(&self) -> u32 {
        if let Self::Vector(_, lanes) = self { *lanes } else { 1 }
    }

    /// `scalar`, in as many lanes as this type has.
    pub fn with_scalar(&self, scalar: Self) -> Self {
        if let Self::Vector(_, lanes) = self { scalar.vector(*lanes) } else { scalar }
    }

    /// The width of a number, or of a vector's numbers.
    pub fn bits(&self) -> Result<u32> {
        match self.scalar() {
            Self::Int(bits) | Self::Float(bits) => Ok(*bits),
            _ => Err(malformed(format!("{self} is not a number"))),
        }
    }

    pub fn pointer_parts(&self) -> Result<(Space, &Self)> {
        if let Self::Pointer(space, pointee) = self { Ok((*space, pointee)) } else { Err(malformed("not a pointer")) }
    }

    /// The number of members, if this is a composite.
    pub fn count(&self) -> Option<u64> {
        match self {
            Self::Vector(_, lanes) => Some((*lanes).into()),
            Self::Array(_, length) => Some(*length),
            Self::Struct(layout) => Some(layout.members.len() as u64),
            _ => None,
        }
    }

    /// How many values it holds that are neither arrays nor structs.
    pub fn leaves(&self) -> u64 {
        match self {
            Self::Array(element, length) => element.leaves().saturating_mul(*length),
            Self::Struct(layout) => layout.leaves,
            _ => 1,
        }
    }

    /// Whether LLVM takes the two for the same, as it does a pointer and its declaration ahead of its pointee.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Pointer(a, _), Self::Pointer(b, _)) => a == b,
            (Self::Array(a, m), Self::Array(b, n)) => m == n && a.is_like(b),
            (Self::Struct(a), Self::Struct(b)) => a.id == b.id,
            _ => self == other,
        }
    }

    /// Only a struct's index is checked: an address may be computed past the end of an array.
    pub fn member(&self, index: u64) -> Result<&Self> {
        let member = match self {
            Self::Vector(member, _) | Self::Array(member, _) => Some(&**member),
            Self::Struct(layout) => layout.members.get(index as usize),
            _ => None,
        };
        member.ok_or_else(|| malformed(format!("{self} has no member {index}")))
    }

    /// The name in OpenCL C of a number, or of a vector of them.
    pub fn number_name(&self, signed: bool) -> Option<String> {
        let scalar = match self.scalar() {
            Self::Int(8) => "char",
            Self::Int(16) => "short",
            Self::Int(32) => "int",
            Self::Int(64) => "long",
            Self::Float(_) => &self.scalar().to_string(),
            _ => return None,
        };
        let sign = if signed || matches!(self.scalar(), Self::Float(_)) { "" } else { "u" };
        Some(format!("{sign}{scalar}{}", if self.lanes() > 1 { self.lanes().to_string() } else { String::new() }))
    }
}

impl Struct {
    /// A list of members as LLVM writes it, in the type and in its constants alike.
    pub fn enclose(&self, members: &str) -> String {
        if self.packed { format!("<{{ {members} }}>") } else { format!("{{ {members} }}") }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Float(16) => f.write_str("half"),
            Self::Float(32) => f.write_str("float"),
            Self::Float(_) => f.write_str("double"),
            Self::Vector(component, lanes) => write!(f, "<{lanes} x {component}>"),
            Self::Array(element, length) => write!(f, "[{length} x {element}]"),
            Self::Struct(layout) => write!(f, "%struct.{}", layout.id),
            Self::Pointer(Space::Private, _) => f.write_str("ptr"),
            Self::Pointer(space, _) => write!(f, "ptr addrspace({})", *space as u32),
            Self::Image(Image { dim, depth, arrayed, access }) => {
                let [dim, depth, arrayed, access] = [*dim as u32, (*depth).into(), (*arrayed).into(), *access as u32];
                write!(f, r#"target("spirv.Image", void, {dim}, {depth}, {arrayed}, 0, 0, 0, {access})"#)
            }
            Self::Sampler => f.write_str(r#"target("spirv.Sampler")"#),
            Self::Event => f.write_str(r#"target("spirv.Event")"#),
            Self::ReserveId => f.write_str(r#"target("spirv.ReserveId")"#),
            Self::Pipe(access) => write!(f, r#"target("spirv.Pipe", {})"#, *access as u32),
        }
    }
}

/// How deeply types may nest. It is SPIR-V's own limit for structs.
const MOST_NESTING: usize = 255;

impl Module<'_> {
    /// Defines a type, if that is what `op` does.
    pub fn define_type(&mut self, op: Op, mut operands: Operands) -> Result<bool> {
        let Some(id) = operands.next() else { return Ok(false) };
        let mut depth = 0;
        let mut inner = |id: Id| {
            let (ty, inner_depth) = self.types.get(&id).ok_or_else(|| malformed(format!("%{id} is not a type")))?;
            depth = depth.max(inner_depth + 1);
            Ok(ty.clone())
        };
        let ty = match op {
            // The functions themselves give their signatures.
            Op::TypeVoid | Op::TypeFunction => Type::Void,
            Op::TypeBool => BOOL,
            Op::TypeInt => match operands.word()? {
                bits @ 1..=64 => Type::Int(bits),
                bits => return Err(unsupported(format!("integers of {bits} bits"))),
            },
            Op::TypeFloat => match (operands.word()?, operands.next()) {
                (bits @ (16 | 32 | 64), None) => Type::Float(bits),
                _ => return Err(unsupported("floats other than half, float and double")),
            },
            Op::TypeVector => match (inner(operands.word()?)?, operands.word()?) {
                (scalar @ (Type::Int(_) | Type::Float(_)), lanes @ (2..=4 | 8 | 16)) => scalar.vector(lanes),
                (scalar, lanes) => return Err(unsupported(format!("vectors of {lanes} {scalar}"))),
            },
            Op::TypeArray => Type::Array(Rc::new(inner(operands.word()?)?), self.constant(operands.word()?)?),
            Op::TypeStruct | Op::TypeOpaque => {
                let members: Vec<_> =
                    if op == Op::TypeStruct { operands.map(inner).collect::<Result<_>>()? } else { Vec::new() };
                let packed = self.annotations.has(id, Decoration::CPacked);
                let leaves = members.iter().map(Type::leaves).fold(0, u64::saturating_add);
                Type::Struct(Rc::new(Struct { id, members, packed, leaves }))
            }
            Op::TypePointer => {
                let space = Space::read(&mut operands)?;
                inner(operands.word()?)?.pointer(space)
            }
            Op::TypeForwardPointer => Type::Void.pointer(Space::read(&mut operands)?),
            Op::TypeImage => Type::Image(read_image(operands)?),
            // A sampled image is its image, and keeps its sampler on the side.
            Op::TypeSampledImage => inner(operands.word()?)?,
            Op::TypeSampler => Type::Sampler,
            Op::TypeEvent => Type::Event,
            Op::TypeReserveId => Type::ReserveId,
            Op::TypePipe => Type::Pipe(operands.choice(AccessQualifier::from_u32)?),
            _ => return Ok(false),
        };
        if depth > MOST_NESTING {
            return Err(unsupported(format!("types nested more than {MOST_NESTING} deep")));
        }
        if let Type::Struct(layout) = &ty {
            self.write(format!("{ty} = type {}", layout.enclose(&crate::value::list(&layout.members))))?;
        }
        match self.types.insert(id, (ty, depth)) {
            None | Some((Type::Pointer(..), 0)) => Ok(true),
            Some(_) => Err(malformed(format!("%{id} is defined twice"))),
        }
    }
}

fn read_image(mut operands: Operands) -> Result<Image> {
    let _sampled_type = operands.word()?;
    let (dim, depth, arrayed) = (operands.choice(Dim::from_u32)?, operands.word()? == 1, operands.word()? == 1);
    if operands.word()? != 0 || !matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::DimBuffer) {
        return Err(unsupported("multisampled images, and shapes that OpenCL lacks"));
    }
    let access = operands.nth(2).and_then(AccessQualifier::from_u32).unwrap_or(AccessQualifier::ReadOnly);
    Ok(Image { dim, depth, arrayed, access })
}
