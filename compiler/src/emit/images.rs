//! Image reads and writes, and the descriptors that they go through.

use rustc_hash::FxHashMap;
use scoria_interface::{Addressing, ArgumentKind, Descriptor, ImageAccess, ImageShape};
use scoria_library::contract::AddressingMode;
use spirv::{Capability, Decoration, Dim, ImageOperands, Op, StorageClass};

use super::Emitter;
use super::writer::{Id, Part, Scalar, U32};
use crate::error::{Error, Result};
use crate::intrinsic::{Intrinsic, image_argument, named_operand};
use crate::llvm::Value;

/// The variable for each descriptor and the type that it is seen as.
pub type Bindings = FxHashMap<(Descriptor, Id), Id>;

impl Emitter<'_> {
    pub fn image(&mut self, kind: Intrinsic, call: Value) -> Result<Vec<Part>> {
        let argument = image_argument(call)?;
        let Some(ArgumentKind::Image { shape, access }) =
            self.kernel.arguments.get(argument as usize).map(|it| it.kind)
        else {
            return Err(Error::program("an image built-in is given something that is not an image argument"));
        };
        let (component, plain) = self.component_type(call);
        let image_type = self.image_type(shape, access, component);
        let image = self.load_descriptor(Descriptor::Image(argument), image_type);
        let texel_type = self.out.declare(Op::TypeVector, None, &[component, 4]);
        let plain_type = self.out.vector_type(plain, 4);
        let recast = |emitter: &mut Self, texel, ty| {
            if texel_type == plain_type { texel } else { emitter.out.result(Op::Bitcast, ty, &[texel]) }
        };

        let axes = match shape {
            ImageShape::D1 | ImageShape::D1Buffer => 1,
            ImageShape::D1Array | ImageShape::D2 => 2,
            ImageShape::D2Array | ImageShape::D3 => 3,
        };
        let at = self.parts(call.operand(if kind == Intrinsic::ImageSample { 2 } else { 1 }));
        let at = self.out.gather(&at[..axes]);
        let is_shared = access == ImageAccess::ReadWrite;
        let ordered =
            if is_shared && self.device.memory_model { &[ImageOperands::NON_PRIVATE_TEXEL.bits()][..] } else { &[] };
        let level = ImageOperands::LOD.bits();
        let texel = match kind {
            Intrinsic::ImageWrite => {
                self.out.require(Capability::StorageImageWriteWithoutFormat);
                let texel = self.parts(call.operand(2));
                let texel = self.out.gather(&texel);
                let texel = recast(self, texel, texel_type);
                self.out.effect(Op::ImageWrite, &[&[image, at, texel], ordered].concat());
                return Ok(Vec::new());
            }
            Intrinsic::ImageSample => {
                let sampler_type = self.out.declare(Op::TypeSampler, None, &[]);
                let addressing = addressing(named_operand(call, 1)?);
                let sampler = self.load_descriptor(Descriptor::LinearSampler(addressing), sampler_type);
                let combined_type = self.out.declare(Op::TypeSampledImage, None, &[image_type]);
                let combined = self.out.result(Op::SampledImage, combined_type, &[image, sampler]);
                let zero = self.out.constant(Scalar::Float(32), 0).id;
                self.out.result(Op::ImageSampleExplicitLod, texel_type, &[combined, at, level, zero])
            }
            _ if is_shared => {
                self.out.require(Capability::StorageImageReadWithoutFormat);
                self.out.result(Op::ImageRead, texel_type, &[&[image, at], ordered].concat())
            }
            _ if shape == ImageShape::D1Buffer => self.out.result(Op::ImageFetch, texel_type, &[image, at]),
            _ => {
                let zero = self.out.u32(0);
                self.out.result(Op::ImageFetch, texel_type, &[image, at, level, zero])
            }
        };
        let texel = recast(self, texel, plain_type);
        Ok(self.out.scatter(texel, plain, 4))
    }

    /// The image's component type, which is the only place where an integer has a sign, and the same without it.
    fn component_type(&mut self, call: Value) -> (Id, Scalar) {
        let name = scoria_library::base_name(call.callee().expect("a direct call").name());
        match name.rsplit('_').next() {
            Some("i") => (self.out.declare(Op::TypeInt, None, &[32, 1]), U32),
            Some("u") => (self.out.scalar_type(U32), U32),
            _ => (self.out.scalar_type(Scalar::Float(32)), Scalar::Float(32)),
        }
    }

    fn image_type(&mut self, shape: ImageShape, access: ImageAccess, component: Id) -> Id {
        let sampled = access == ImageAccess::Read;
        let (dimensions, capabilities) = match shape {
            ImageShape::D1 | ImageShape::D1Array => (Dim::Dim1D, Some([Capability::Image1D, Capability::Sampled1D])),
            ImageShape::D1Buffer => (Dim::DimBuffer, Some([Capability::ImageBuffer, Capability::SampledBuffer])),
            ImageShape::D2 | ImageShape::D2Array => (Dim::Dim2D, None),
            ImageShape::D3 => (Dim::Dim3D, None),
        };
        if let Some([for_storage, for_sampling]) = capabilities {
            self.out.require(if sampled { for_sampling } else { for_storage });
        }
        let arrayed = matches!(shape, ImageShape::D1Array | ImageShape::D2Array);
        let (depth, multisampled, usage) = (0, 0, if sampled { 1 } else { 2 });
        let format = spirv::ImageFormat::Unknown as u32;
        self.out.declare(
            Op::TypeImage,
            None,
            &[component, dimensions as u32, depth, arrayed.into(), multisampled, usage, format],
        )
    }

    fn load_descriptor(&mut self, descriptor: Descriptor, ty: Id) -> Id {
        let variable = *self.bindings.entry((descriptor, ty)).or_insert_with(|| {
            let variable = self.out.variable(StorageClass::UniformConstant, ty);
            self.out.decorate(variable, Decoration::DescriptorSet, &[0]);
            self.out.decorate(variable, Decoration::Binding, &[self.code.descriptors.len() as u32]);
            if let Descriptor::Image(index) = descriptor
                && let ArgumentKind::Image { access, .. } = self.kernel.arguments[index as usize].kind
            {
                match access {
                    ImageAccess::Write => self.out.decorate(variable, Decoration::NonReadable, &[]),
                    ImageAccess::ReadWrite if !self.device.memory_model => {
                        self.out.decorate(variable, Decoration::Coherent, &[]);
                    }
                    _ => {}
                }
            }
            self.code.descriptors.push(descriptor);
            variable
        });
        self.out.result(Op::Load, ty, &[variable])
    }
}

fn addressing(mode: AddressingMode) -> Addressing {
    match mode {
        AddressingMode::ClampToEdge => Addressing::ClampToEdge,
        AddressingMode::ClampToBorder => Addressing::ClampToBorder,
        AddressingMode::Repeat => Addressing::Repeat,
        AddressingMode::MirroredRepeat => Addressing::MirroredRepeat,
    }
}
