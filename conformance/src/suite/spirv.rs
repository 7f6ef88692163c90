//! Programs in SPIR-V, assembled by `spirv-as`. They dwell on what OpenCL C has no way to say.

use std::process::Command;

use super::Suite;
use crate::cl::sys::*;
use crate::cl::{Arg, ImageShape, Program, Range};
use crate::{Error, Result, Session, add_tests, call, compare, ensure, ensure_eq, ensure_refused, require};

pub fn register(suite: &mut Suite) {
    add_tests!(
        suite,
        "spirv",
        [
            arithmetic,
            composites,
            branches,
            specialisation,
            linked_list,
            large_initialisers,
            packed_members,
            links_with_source,
            kernel_called_from_source,
            unsigned_image,
            pipes,
            required_sub_group_size,
            hints_on_aliasing,
            intel_sub_groups,
            further_group_operators,
            clock,
            queries,
            bad_modules,
            unknown_extension,
        ]
    );
}

pub fn assemble(s: &Session, text: &str) -> Result<Vec<u8>> {
    s.require("cl_khr_il_program")?;
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let assembled = Command::new("spirv-as").args(["--target-env", "spv1.0", "-o", "-"]).arg(file.path()).output();
    require(assembled.is_ok(), "spirv-as")?;
    let output = assembled?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

/// The parts of `spirv.spvasm` that a test fills in. A semicolon separates their lines.
#[derive(Clone, Copy, Default)]
struct Module<'a> {
    /// Capabilities, and then extensions.
    needs: &'a str,
    decorations: &'a str,
    definitions: &'a str,
    /// The type of a second parameter, `%extra`.
    extra: &'a str,
    variables: &'a str,
    body: &'a str,
}

impl Module<'_> {
    fn assemble(self, s: &Session) -> Result<Vec<u8>> {
        let parameter = format!("%extra = OpFunctionParameter {}", self.extra);
        let parts = [
            ("NEEDS", self.needs),
            ("DECORATIONS", self.decorations),
            ("DEFINITIONS", self.definitions),
            ("EXTRA_TYPE", self.extra),
            ("EXTRA_PARAMETER", if self.extra.is_empty() { "" } else { &parameter }),
            ("VARIABLES", self.variables),
            ("BODY", self.body),
        ];
        let fill = |text: String, (name, part): (&str, &str)| text.replace(name, &part.replace(';', "\n"));
        assemble(s, &parts.into_iter().fold(include_str!("spirv.spvasm").to_owned(), fill))
    }

    fn load(self, s: &Session) -> Result<Program> {
        s.context.program_from_il(&self.assemble(s)?)
    }

    fn build(self, s: &Session) -> Result<Program> {
        let program = self.load(s)?;
        program.build("").map(|()| program)
    }
}

fn evaluate(s: &Session, program: &Program, operands: [i32; 2], extra: Option<&dyn Arg>) -> Result<i32> {
    let words = s.upload(&operands)?;
    let arguments: Vec<&dyn Arg> = [&words as &dyn Arg].into_iter().chain(extra).collect();
    s.queue.run(&program.kernel("k")?, 1, &arguments)?;
    Ok(s.read(&words)?[0])
}

/// Checks what a body gives for each `[a, b, r]`.
fn check(s: &Session, body: &str, cases: &[[i32; 3]]) -> Result {
    let program = Module { body, ..Module::default() }.build(s)?;
    cases.iter().try_for_each(|&[a, b, expected]| {
        let actual = evaluate(s, &program, [a, b], None)?;
        ensure!(actual == expected, "{body}: {a} and {b} gave {actual}, expected {expected}");
        Ok(())
    })
}

fn arithmetic(s: &Session) -> Result {
    let modulo = [[7, 3, 1], [-7, 3, 2], [7, -3, -2], [-7, -3, -1], [6, -3, 0]];
    check(s, "%r = OpSMod %int %a %b", &modulo)?;
    let floats = "%x = OpConvertSToF %float %a; %y = OpConvertSToF %float %b";
    check(s, &format!("{floats}; %z = OpFMod %float %x %y; %r = OpConvertFToS %int %z"), &modulo)?;
    let high = |op| format!("%both = {op} %pair %a %b; %r = OpCompositeExtract %int %both 1");
    check(s, &high("OpIAddCarry"), &[[-1, 1, 1], [-2, 1, 0]])?;
    check(s, &high("OpISubBorrow"), &[[1, 2, 1], [2, 2, 0]])?;
    check(s, &high("OpUMulExtended"), &[[-1, 2, 1]])?;
    check(s, &high("OpSMulExtended"), &[[-1, 2, -1]])?;
    check(s, "%n = OpUConvert %char %b; %r = OpShiftRightArithmetic %int %a %n", &[[-64, 259, -8]])?;
    check(s, "%n = OpSatConvertSToU %char %a; %r = OpUConvert %int %n", &[[-5, 0, 0], [300, 0, 255]])
}

fn composites(s: &Session) -> Result {
    let body = "
        %short = OpCompositeConstruct %int2 %a %b;
        %long = OpCompositeConstruct %int4 %zero %short %four;
        %mixed = OpVectorShuffle %int2 %short %long 5 3;
        %whole = OpCompositeConstruct %nest %zero %mixed;
        %changed = OpCompositeInsert %nest %b %whole 1 0;
        %x = OpCompositeExtract %int %changed 1 0;
        %y = OpCompositeExtract %int %changed 1 1;
        %r = OpISub %int %x %y";
    check(s, body, &[[10, 3, -7]])
}

/// Several edges lead to one phi, a block comes before the one that dominates it, and another is never reached.
fn branches(s: &Session) -> Result {
    let body = "
        OpSwitch %a %early 1 %join 2 %join;
        %late = OpLabel; %sum = OpIAdd %int %double %one; OpBranch %join;
        %early = OpLabel; %double = OpIAdd %int %b %b; OpBranch %late;
        %never = OpLabel; %lost = OpIMul %int %b %b; OpBranch %join;
        %join = OpLabel; %r = OpPhi %int %b %entry %sum %late %lost %never";
    check(s, body, &[[1, 5, 5], [2, 6, 6], [3, 7, 15]])
}

fn specialisation(s: &Session) -> Result {
    let module = Module {
        decorations: "OpDecorate %scale SpecId 3",
        definitions: "%scale = OpSpecConstant %int 10; %more = OpSpecConstantOp %int IAdd %scale %one",
        body: "%r = OpIMul %int %a %more",
        ..Module::default()
    };
    let program = module.build(s)?;
    ensure_eq!(evaluate(s, &program, [2, 0], None)?, 22);
    // SAFETY: the program is live, and the value has at least that size.
    let set = |id, size| unsafe {
        call!(clSetProgramSpecializationConstant(program.raw(), id, size, [100u32].as_ptr().cast()))
    };
    ensure_refused!(set(4, 4), CL_INVALID_SPEC_ID);
    ensure_refused!(set(3, 2), CL_INVALID_VALUE);
    set(3, 4)?;
    program.build("")?;
    ensure_eq!(evaluate(s, &program, [2, 0], None)?, 202);
    Ok(())
}

fn linked_list(s: &Session) -> Result {
    let module = Module {
        definitions: "OpTypeForwardPointer %link CrossWorkgroup;
            %node = OpTypeStruct %link %int; %link = OpTypePointer CrossWorkgroup %node; %end = OpConstantNull %link;
            %last = OpConstantComposite %node %end %four; %tail = OpVariable %link CrossWorkgroup %last;
            %front = OpConstantComposite %node %tail %one; %head = OpVariable %link CrossWorkgroup %front",
        body: "%whole = OpLoad %node %head; %next = OpCompositeExtract %link %whole 0;
            %at = OpAccessChain %words %next %one; %r = OpLoad %int %at",
        ..Module::default()
    };
    ensure_eq!(evaluate(s, &module.build(s)?, [0, 0], None)?, 4);
    Ok(())
}

fn large_initialisers(s: &Session) -> Result {
    let listed = format!("OpConstantComposite %array {}", "%one %four ".repeat(100));
    for (contents, expected) in [("OpConstantNull %array", 0), (&listed, 4)] {
        let definitions = format!(
            "%length = OpConstant %int 200; %array = OpTypeArray %int %length; %contents = {contents};
            %own_array = OpTypePointer Function %array; %own_int = OpTypePointer Function %int"
        );
        let module = Module {
            definitions: &definitions,
            variables: "%table = OpVariable %own_array Function %contents",
            body: "%to = OpAccessChain %own_int %table %a; OpStore %to %a;
                %from = OpAccessChain %own_int %table %b; %r = OpLoad %int %from",
            ..Module::default()
        };
        let program = module.build(s)?;
        ensure_eq!([evaluate(s, &program, [7, 199], None)?, evaluate(s, &program, [7, 7], None)?], [expected, 7]);
    }
    Ok(())
}

/// No access says that it is unaligned.
fn packed_members(s: &Session) -> Result {
    let module = Module {
        decorations: "OpDecorate %packed CPacked",
        definitions: "%packed = OpTypeStruct %char %int; %array = OpTypeArray %packed %four;
            %local_array = OpTypePointer Workgroup %array; %table = OpVariable %local_array Workgroup;
            %local_char = OpTypePointer Workgroup %char; %local_int = OpTypePointer Workgroup %int;
            %nine = OpConstant %char 9",
        body: "%tag = OpAccessChain %local_char %table %a %zero; OpStore %tag %nine;
            %word = OpAccessChain %local_int %table %a %one; OpStore %word %four;
            %same = OpAccessChain %local_char %table %b %zero; %x = OpLoad %char %same; %r = OpUConvert %int %x",
        ..Module::default()
    };
    ensure_eq!(evaluate(s, &module.build(s)?, [0, 0], None)?, 9);
    Ok(())
}

fn links_with_source(s: &Session) -> Result {
    let module = Module {
        decorations: r#"OpDecorate %triple LinkageAttributes "triple" Import"#,
        definitions: "%unary = OpTypeFunction %int %int;
            %triple = OpFunction %int None %unary; %x = OpFunctionParameter %int; OpFunctionEnd",
        body: "%r = OpFunctionCall %int %triple %a",
        ..Module::default()
    };
    let (caller, callee) = (module.load(s)?, s.context.program("int triple(int x) { return 3 * x; }")?);
    caller.compile("", &[])?;
    callee.compile("", &[])?;
    ensure_eq!(evaluate(s, &s.context.link(&[&caller, &callee], "")?, [14, 0], None)?, 42);
    Ok(())
}

fn kernel_called_from_source(s: &Session) -> Result {
    let callee = Module { body: "%r = OpIAdd %int %a %b", ..Module::default() }.load(s)?;
    let caller = s.context.program("kernel void k(global int *); kernel void twice(global int *p) { k(p); k(p); }")?;
    caller.compile("", &[])?;
    callee.compile("", &[])?;
    let words = s.upload(&[1, 10])?;
    s.queue.run(&s.context.link(&[&caller, &callee], "")?.kernel("twice")?, 1, &[&words])?;
    ensure_eq!(s.read::<i32>(&words)?, [21, 10]);
    Ok(())
}

/// SPIR-V 1.0 reads signed and unsigned texels with one instruction.
fn unsigned_image(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let body = "
        %at = OpCompositeConstruct %int2 %a %b;
        %texel = OpImageRead %int4 %extra %at;
        %r = OpCompositeExtract %int %texel 0";
    let program = Module { extra: "%image", body, ..Module::default() }.build(s)?;
    for (channel, expected) in [(CL_UNSIGNED_INT8, 200), (CL_SIGNED_INT8, -56)] {
        let image = s.context.image(CL_MEM_READ_ONLY, [CL_RGBA, channel], ImageShape::plane(1, 1))?;
        s.queue.write_image(&image, [0; 3], [1; 3], &[200u8; 4])?;
        ensure_eq!(evaluate(s, &program, [0, 0], Some(&image))?, expected);
    }
    Ok(())
}

fn pipes(s: &Session) -> Result {
    s.require("__opencl_c_pipes")?;
    let packet = "%packet = OpPtrCastToGeneric %anywhere %second";
    let write = format!("{packet}; %r = OpWritePipe %int %extra %packet %four %four");
    let read = format!("{packet}; %status = OpReadPipe %int %extra %packet %four %four; %r = OpLoad %int %second");
    let writer = Module { extra: "%writer", body: &write, ..Module::default() }.build(s)?;
    let reader = Module { extra: "%reader", body: &read, ..Module::default() }.build(s)?;
    let pipe = s.context.pipe(0, 4, 1)?;
    ensure_eq!(evaluate(s, &writer, [9, 77], Some(&pipe))?, 0);
    ensure!(evaluate(s, &writer, [9, 78], Some(&pipe))? < 0);
    ensure_eq!(evaluate(s, &reader, [0, 0], Some(&pipe))?, 77);
    Ok(())
}

fn required_sub_group_size(s: &Session) -> Result {
    s.require("cl_intel_required_subgroup_size")?;
    let offered: Vec<usize> = s.device.info(CL_DEVICE_SUB_GROUP_SIZES_INTEL)?;
    for size in [4, 8, 16, 32, 64] {
        let decorations = &format!("OpExecutionMode %k SubgroupSize {size}; OpDecorate %size BuiltIn SubgroupMaxSize");
        let definitions = "%input = OpTypePointer Input %int; %size = OpVariable %input Input";
        let built = Module { decorations, definitions, body: "%r = OpLoad %int %size", ..Module::default() }.build(s);
        if offered.contains(&size) {
            ensure_eq!(evaluate(s, &built?, [0, 0], None)?, size as i32);
        } else {
            ensure_refused!(built, CL_BUILD_PROGRAM_FAILURE);
        }
    }
    Ok(())
}

/// Intel's SYCL compiler writes these on nearly every access.
fn hints_on_aliasing(s: &Session) -> Result {
    require(s.is_scoria(), "SPV_INTEL_memory_access_aliasing")?;
    let module = Module {
        needs: r#"OpCapability MemoryAccessAliasingINTEL; OpExtension "SPV_INTEL_memory_access_aliasing""#,
        decorations: "%domain = OpAliasDomainDeclINTEL; %scope = OpAliasScopeDeclINTEL %domain;
            %scopes = OpAliasScopeListDeclINTEL %scope",
        body: "OpStore %second %a Aligned|AliasScopeINTELMask 4 %scopes;
            %r = OpLoad %int %second Aligned|AliasScopeINTELMask|NoAliasINTELMask 4 %scopes %scopes",
        ..Module::default()
    };
    ensure_eq!(evaluate(s, &module.build(s)?, [7, 1], None)?, 7);
    Ok(())
}

/// Runs a body in one sub-group of 8, whose work-items each have `%own` from `values`, and stores their `%result`.
fn in_sub_group(s: &Session, needs: &str, body: &str, values: &[i32]) -> Result<Vec<i32>> {
    s.require("cl_intel_spirv_subgroups")?;
    let module = Module {
        needs: &format!(r#"OpCapability SubgroupBufferBlockIOINTEL; {needs}; OpExtension "SPV_INTEL_subgroups""#),
        decorations: "OpExecutionMode %k SubgroupSize 8",
        definitions: "%work_group = OpConstant %int 2; %sub_group = OpConstant %int 3",
        extra: "%words",
        body: &format!(
            "%own = OpSubgroupBlockReadINTEL %int %extra; {body};
            OpSubgroupBlockWriteINTEL %extra %result; %r = OpCopyObject %int %a"
        ),
        ..Module::default()
    };
    let (unused, words) = (s.zeros::<i32>(2)?, s.upload(values)?);
    s.queue.run(&module.build(s)?.kernel("k")?, Range::groups(8, 8), &[&unused, &words])?;
    s.read(&words)
}

fn intel_sub_groups(s: &Session) -> Result {
    let run = |body| in_sub_group(s, "OpCapability SubgroupShuffleINTEL", body, &[10, 11, 12, 13, 14, 15, 16, 17]);
    compare(&run("%result = OpSubgroupShuffleINTEL %int %own %four")?, &[14; 8])?;
    compare(&run("%result = OpSubgroupShuffleXorINTEL %int %own %one")?, &[11, 10, 13, 12, 15, 14, 17, 16])?;
    compare(&run("%result = OpSubgroupShuffleUpINTEL %int %zero %own %one")?, &[0, 10, 11, 12, 13, 14, 15, 16])?;
    let down = "%both = OpCompositeConstruct %int2 %one %own; %next = OpCompositeConstruct %int2 %own %four;
        %moved = OpSubgroupShuffleDownINTEL %int2 %both %next %one; %result = OpCompositeExtract %int %moved 1";
    compare(&run(down)?, &[11, 12, 13, 14, 15, 16, 17, 4])
}

fn further_group_operators(s: &Session) -> Result {
    s.require("cl_khr_work_group_uniform_arithmetic")?;
    let needs = r#"OpCapability GroupUniformArithmeticKHR; OpExtension "SPV_KHR_uniform_group_instructions""#;
    let run = |body: String| in_sub_group(s, needs, &body, &[3, 1, 2, 1, 1, 5, 1, 2]);
    for scope in ["%work_group", "%sub_group"] {
        compare(
            &run(format!("%result = OpGroupIMulKHR %int {scope} ExclusiveScan %own"))?,
            &[1, 3, 3, 6, 6, 6, 30, 30],
        )?;
        compare(&run(format!("%result = OpGroupBitwiseOrKHR %int {scope} Reduce %own"))?, &[7; 8])?;
        let parity = format!(
            "%is_one = OpIEqual %bool %own %one; %odd = OpGroupLogicalXorKHR %bool {scope} InclusiveScan %is_one;
            %result = OpSelect %int %odd %one %zero"
        );
        compare(&run(parity)?, &[0, 1, 1, 0, 1, 1, 0, 0])?;
    }
    Ok(())
}

/// A later launch reads a later time.
fn clock(s: &Session) -> Result {
    s.require("__opencl_c_kernel_clock_scope_device")?;
    let module = Module {
        needs: r#"OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock""#,
        body: "%time = OpReadClockKHR %int2 %one; %r = OpCompositeExtract %int %time 0;
            %high = OpCompositeExtract %int %time 1; OpStore %second %high",
        ..Module::default()
    };
    let from_source = s.kernel("kernel void k(global ulong *time) { *time = clock_read_device(); }", "")?;
    let (from_module, time) = (module.build(s)?.kernel("k")?, s.zeros::<u64>(1)?);
    let read_times = || -> Result<Vec<u64>> {
        let mut times = vec![0];
        for kernel in [&from_module, &from_source, &from_module] {
            s.queue.run(kernel, 1, &[&time])?;
            times.extend(s.read::<u64>(&time)?);
        }
        Ok(times)
    };
    let mut times = read_times()?;
    // Lavapipe's clock has 32 bits, and so wraps every 4.3 s.
    if !times.is_sorted() && times.iter().all(|time| time >> 32 == 0) {
        times = read_times()?;
    }
    ensure!(times.is_sorted_by(|earlier, later| earlier < later), "the times are {times:?}");
    Ok(())
}

fn queries(s: &Session) -> Result {
    const FLOAT64: u32 = 10;
    const DEVICE_ENQUEUE: u32 = 19;
    s.require("cl_khr_spirv_queries")?;
    let names = |query| {
        // SAFETY: the answer is pointers to strings that the platform keeps.
        let name = |pointer: usize| unsafe { std::ffi::CStr::from_ptr(pointer as _) };
        s.device.info::<Vec<usize>>(query).map(|pointers| Vec::from_iter(pointers.into_iter().map(name)))
    };
    ensure!(names(CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS)?.contains(&c"OpenCL.std"));
    ensure_eq!(names(CL_DEVICE_SPIRV_EXTENSIONS)?.contains(&c"SPV_KHR_shader_clock"), s.has("cl_khr_kernel_clock")?);
    let capabilities: Vec<u32> = s.device.info(CL_DEVICE_SPIRV_CAPABILITIES)?;
    ensure_eq!(capabilities.contains(&FLOAT64), s.has("cl_khr_fp64")?);
    ensure_eq!(capabilities.contains(&DEVICE_ENQUEUE), s.has("__opencl_c_device_enqueue")?);
    Ok(())
}

/// The log names it, whether or not the reader knows the instruction's number.
fn unknown_extension(s: &Session) -> Result {
    require(s.is_scoria(), "Scoria's messages")?;
    let needs = r#"OpCapability BFloat16ConversionINTEL; OpExtension "SPV_INTEL_bfloat16_conversion""#;
    let unused = Module { needs, body: "%r = OpCopyObject %int %b", ..Module::default() };
    ensure_eq!(evaluate(s, &unused.build(s)?, [0, 5], None)?, 5);
    for body in ["%r = OpConvertFToBF16INTEL %int %a", "%r = OpCopyObject %int %a; !0x0001FFF0"] {
        let built = Module { needs, body, ..Module::default() }.build(s);
        let is_named = |log: &str| log.contains("SPV_INTEL_bfloat16_conversion") && !log.contains("malformed");
        ensure!(matches!(&built, Err(Error::Build { log, .. }) if is_named(log)), "{body}: {:?}", built.err());
    }
    Ok(())
}

fn bad_modules(s: &Session) -> Result {
    require(s.is_scoria(), "Scoria's messages")?;
    let whole = Module { body: "%r = OpCopyObject %int %a", ..Module::default() }.assemble(s)?;
    ensure_refused!(s.context.program_from_il(&whole[..whole.len() - 2]), CL_INVALID_VALUE);
    ensure_refused!(s.context.program_from_il(&[0; 64]), CL_INVALID_VALUE);
    let faults = [
        ("%r = OpIAdd %int %a %missing", "OpIAdd"),
        ("%r = OpDPdx %int %a", "OpDPdx"),
        ("%r = OpSelect %int %a %a %b", "select"),
    ];
    let saturated = Module {
        decorations: "OpDecorate %small SaturatedConversion",
        definitions: "%small = OpSpecConstantOp %char UConvert %four",
        body: "%r = OpUConvert %int %small",
        ..Module::default()
    };
    let faults = faults.map(|(body, cause)| (Module { body, ..Module::default() }, cause));
    for (module, cause) in faults.into_iter().chain([(saturated, "saturation")]) {
        let (body, built) = (module.body, module.build(s));
        ensure!(matches!(&built, Err(Error::Build { log, .. }) if log.contains(cause)), "{body}: {:?}", built.err());
    }
    Ok(())
}
