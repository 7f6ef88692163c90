//! Rewrites a shader for a device that takes only SPIR-V 1.0. The shader uses nothing that extensions cannot give it.

const HEADER_WORDS: usize = 5;
const VERSION_1_0: u32 = 0x0001_0000;

const OP_EXTENSION: u32 = 10;
const OP_ENTRY_POINT: u32 = 15;
const OP_CAPABILITY: u32 = 17;
const OP_VARIABLE: u32 = 59;
const INPUT_CLASS: u32 = 1;
/// The instruction, the model, the function, and the name `main`.
const WORDS_BEFORE_INTERFACE: usize = 5;

/// By capability, the extension that later versions have built in.
const EXTENSIONS: [(u32, &str); 4] = [
    (4433, "SPV_KHR_16bit_storage"),
    (4448, "SPV_KHR_8bit_storage"),
    (4466, "SPV_KHR_float_controls"),
    (5347, "SPV_KHR_physical_storage_buffer"),
];

fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &module[HEADER_WORDS..];
    std::iter::from_fn(move || {
        let first = *rest.first()?;
        Some((first & 0xffff, rest.split_off(..(first >> 16) as usize)?))
    })
}

fn push(module: &mut Vec<u32>, op: u32, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op);
    module.extend(operands);
}

fn text(name: &str) -> Vec<u32> {
    let mut bytes = Vec::from(name);
    bytes.resize(name.len() / 4 * 4 + 4, 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

pub(crate) fn rewrite(module: &[u32]) -> Vec<u32> {
    let with = |wanted| instructions(module).filter(move |&(op, _)| op == wanted).map(|(_, words)| words);
    let mut older = module[..HEADER_WORDS].to_vec();
    older[1] = VERSION_1_0;
    older.extend(with(OP_CAPABILITY).flatten());
    for (capability, name) in EXTENSIONS {
        if with(OP_CAPABILITY).any(|words| words[1] == capability) {
            push(&mut older, OP_EXTENSION, &text(name));
        }
    }
    for (op, words) in instructions(module) {
        match op {
            OP_CAPABILITY => {}
            // It lists only inputs, where later versions list every variable.
            OP_ENTRY_POINT => {
                let inputs = with(OP_VARIABLE).filter(|words| words[3] == INPUT_CLASS).map(|words| words[2]);
                push(&mut older, op, &Vec::from_iter(words[1..WORDS_BEFORE_INTERFACE].iter().copied().chain(inputs)));
            }
            _ => older.extend(words),
        }
    }
    older
}
