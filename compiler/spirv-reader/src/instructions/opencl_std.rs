//! The `OpenCL.std` extended instructions, which mostly bear the names of OpenCL C's built-ins.

use spirv::{Op, OpenclStd100Op as Std};

use super::conversions::rounding_suffix;
use super::{Operation, Translated};
use crate::function::Function;
use crate::mangle::{signed, unsigned, with_sign};
use crate::types::{INT, SIZE, Space, Type};
use crate::value::{Value, list};
use crate::{Result, unsupported};

impl Function<'_, '_> {
    pub(super) fn opencl_std(&mut self, o: &mut Operation) -> Translated {
        if o.op != Op::ExtInst {
            return Ok(None);
        }
        let set = self.module.annotations.instruction_sets.get(&o.operands.word()?).map_or("", String::as_str);
        if set != "OpenCL.std" {
            return Err(unsupported(format!("the instruction set {set:?}")));
        }
        match o.operands.choice(Std::from_u32)? {
            Std::printf => self.printf(o),
            Std::prefetch => Ok(Value::none()),
            Std::vloadn => self.vector_load("vload", o),
            Std::vload_half | Std::vload_halfn => self.vector_load("vload_half", o),
            Std::vloada_halfn => self.vector_load("vloada_half", o),
            Std::vstoren => self.vector_store("vstore", o),
            Std::vstore_half | Std::vstore_half_r | Std::vstore_halfn | Std::vstore_halfn_r => {
                self.vector_store("vstore_half", o)
            }
            Std::vstorea_halfn | Std::vstorea_halfn_r => self.vector_store("vstorea_half", o),
            function => self.library_function(function, o),
        }
        .map(Some)
    }

    fn library_function(&mut self, function: Std, o: &mut Operation) -> Result<Value> {
        let spelling = format!("{function:?}");
        let name = match function {
            Std::fclamp => "clamp",
            Std::fmax_common => "max",
            Std::fmin_common => "min",
            _ => spelling.strip_prefix("s_").or(spelling.strip_prefix("u_")).unwrap_or(&spelling),
        };
        let values = self.rest(&mut o.operands)?;
        let last_is_unsigned = matches!(function, Std::s_upsample | Std::shuffle | Std::shuffle2 | Std::nan);
        let mut arguments = Vec::new();
        for (index, value) in values.iter().enumerate() {
            let value = if matches!(value.ty, Type::Pointer(..)) { self.generic(value)? } else { value.clone() };
            let is_unsigned = spelling.starts_with("u_") || last_is_unsigned && index + 1 == values.len();
            arguments.push(with_sign(&value, !is_unsigned));
        }
        self.call(name, &o.ty, &arguments)
    }

    fn vector_load(&mut self, stem: &str, o: &mut Operation) -> Result<Value> {
        let [offset, pointer] = self.take(o)?;
        let (offset, pointer) = (self.resize(&offset, &SIZE, false)?, self.generic(&pointer)?);
        let arguments = [unsigned(&offset), signed(&pointer).pointing_to_const()];
        self.call(&with_width(stem, &o.ty), &o.ty, &arguments)
    }

    fn vector_store(&mut self, stem: &str, o: &mut Operation) -> Result<Value> {
        let [data, offset, pointer] = self.take(o)?;
        let (offset, pointer) = (self.resize(&offset, &SIZE, false)?, self.generic(&pointer)?);
        let name = with_width(stem, &data.ty) + o.operands.next().map_or(Ok(""), rounding_suffix)?;
        self.call(&name, &o.ty, &[signed(&data), unsigned(&offset), signed(&pointer)])
    }

    fn printf(&mut self, o: &mut Operation) -> Result<Value> {
        let [format] = self.take(o)?;
        let format = self.cast_pointer(&format, &Type::Int(8).pointer(Space::Constant))?;
        let arguments = [vec![format], self.rest(&mut o.operands)?].concat();
        let declaration = "declare spir_func i32 @printf(ptr addrspace(2), ...) #0";
        self.module.helpers.insert(r#"@"printf""#.to_owned(), declaration.to_owned());
        self.emit(&INT, format!("call spir_func i32 (ptr addrspace(2), ...) @printf({})", list(arguments)))
    }
}

/// The name of a load or store of this type. A scalar's has neither a number nor an aligned form.
fn with_width(stem: &str, ty: &Type) -> String {
    if ty.lanes() > 1 { format!("{stem}{}", ty.lanes()) } else { stem.replace("a_half", "_half") }
}
