//! Writes a program as text: its IR, or its SPIR-V once there is any, and as comments what the passes have recorded.

use rustc_hash::FxHashMap;
use scoria_interface::{Code, Executable, Reach, Segment, Usage};

use crate::error::Result;
use crate::intrinsic::{Builtin, parameter_read_by};
use crate::llvm::{Block, Module};
use crate::program::{Entry, Merge, Program};
use crate::validation::disassemble;

pub fn of(program: &Program) -> Result<String> {
    let output = &program.output;
    let kernels = output.kernels.iter().chain(&output.initialisers);
    let shaders: Vec<_> = kernels.map(|kernel| (kernel.name.as_str(), &kernel.code)).collect();
    let mut text = if shaders.is_empty() { annotated(program.module) } else { String::new() };
    for (name, code) in shaders {
        text += &disassemble(&code.spirv)?;
        text += &comments(name, code_records(code));
    }
    for entry in &program.entries {
        text += &comments(&entry.kernel.name, code_records(&entry.kernel.code));
        text += &comments(&entry.kernel.name, entry_records(entry));
    }
    Ok(text + &comments("program", program_records(output)))
}

fn comments(subject: &str, records: Vec<String>) -> String {
    records.iter().map(|record| format!("; {subject}: {record}\n")).collect()
}

/// The IR, with the meaning of each read of a parameter or builtin beside it.
fn annotated(module: Module) -> String {
    let mut meanings = FxHashMap::default();
    for instruction in module.instructions() {
        if let Some((parameter, _)) = parameter_read_by(instruction) {
            meanings.insert(instruction.to_string(), format!("{parameter:?}"));
        } else if let Some((builtin, axis)) = Builtin::read_by(instruction) {
            meanings.insert(instruction.to_string(), format!("{builtin:?}({axis})"));
        }
    }
    let annotate = |line: &str| match meanings.get(line.trim()) {
        Some(meaning) => format!("{line} ; {meaning}\n"),
        None => format!("{line}\n"),
    };
    module.to_string().lines().map(annotate).collect()
}

/// All that differs from a new kernel's.
fn code_records(code: &Code) -> Vec<String> {
    let mut records = Vec::new();
    let flags = [
        ("uses sub-groups", code.uses_sub_groups),
        ("sees groups", code.sees_groups),
        ("uses atomics", code.uses_atomics),
        ("uses fast maths", code.uses_fast_maths),
    ];
    for (name, is_set) in flags {
        if is_set {
            records.push(name.to_owned());
        }
    }
    for (name, bytes) in
        [("local", code.local_bytes), ("private", code.private_bytes), ("overflow", code.overflow.bytes)]
    {
        if bytes > 0 {
            records.push(format!("{bytes} bytes of {name} memory"));
        }
    }
    if let Some(size) = code.required_sub_group_size {
        records.push(format!("sub-groups of {size}"));
    }
    if code.coarsening.lanes > 1 {
        records.push(format!("{:?}", code.coarsening));
    }
    if !code.divisors.is_empty() {
        records.push(format!("divides by arguments {:?}", code.divisors));
    }
    if let Some(pattern) = &code.element_wise {
        records.push(format!("elements are {:?}", pattern.count));
        let reaches = pattern.reaches.iter().enumerate().filter(|(_, reach)| **reach != Reach::Nothing);
        records.extend(reaches.map(|(index, reach)| format!("argument {index} reaches {reach:?}")));
    }
    for (list, slots) in [("pushed", &code.pushed), ("spilled", &code.spilled)] {
        for slot in slots {
            records.push(format!("{:?} is {list} at {}, in {} bytes", slot.parameter, slot.offset, slot.size));
        }
    }
    for (binding, descriptor) in code.descriptors.iter().enumerate() {
        records.push(format!("binding {binding} is {descriptor:?}"));
    }
    for (index, &usage) in code.effects.arguments.iter().enumerate() {
        records.extend(effect(usage, &format!("argument {index}")));
    }
    for sum in &code.effects.sums {
        records.push(format!("only adds to integers of {} bits in argument {}", sum.bits, sum.argument));
    }
    records.extend(effect(code.effects.variables, "variables"));
    records.extend(effect(code.effects.untraced, "untraced memory"));
    records
}

fn effect(usage: Usage, object: &str) -> Option<String> {
    match (usage.reads, usage.writes) {
        (false, false) => None,
        (true, false) => Some(format!("reads {object}")),
        (false, true) => Some(format!("writes {object}")),
        (true, true) => Some(format!("reads and writes {object}")),
    }
}

fn entry_records(entry: &Entry) -> Vec<String> {
    let mut records = Vec::new();
    if entry.is_initialiser {
        records.push("is an initialiser".to_owned());
    }
    if entry.exchanges {
        records.push("work-items may exchange values".to_owned());
    }
    for (_, index) in &entry.in_place {
        records.push(format!("argument {index} is read in place"));
    }
    let name = |block: Block| block.label().name();
    let construct = |&(block, merge): &(Block, Option<Merge>)| match merge {
        None => name(block).to_owned(),
        Some(Merge::Selection(merge)) => format!("{} (selects until {})", name(block), name(merge)),
        Some(Merge::Loop { merge, latch }) => {
            format!("{} (loops through {} until {})", name(block), name(latch), name(merge))
        }
    };
    if !entry.blocks.is_empty() {
        records.push(format!("runs {}", Vec::from_iter(entry.blocks.iter().map(construct)).join(", ")));
    }
    records
}

fn program_records(output: &Executable) -> Vec<String> {
    let mut records = segment_records("variables", &output.variables);
    records.extend(segment_records("constants", &output.constants));
    records.extend(segment_records("tables", &output.tables));
    for (number, arguments) in output.printf_calls.iter().enumerate() {
        let types = arguments.iter().map(|it| format!("{} x {:?} of {} bytes", it.lanes, it.kind, it.bytes));
        records.push(format!("printf {number} takes [{}]", Vec::from_iter(types).join(", ")));
    }
    records
}

fn segment_records(name: &str, segment: &Segment) -> Vec<String> {
    let Segment { size, alignment, bytes, relocations } = segment;
    let mut records = Vec::new();
    if *size > 0 {
        records.push(format!("{name} take {size} bytes, aligned to {alignment}"));
    }
    for (row, offset) in bytes.chunks(16).zip((0..).step_by(16)) {
        records.push(format!("{name} at {offset} hold {row:?}"));
    }
    for relocation in relocations {
        records.push(format!("{name} at {} point into {:?}", relocation.offset, relocation.target));
    }
    records
}
