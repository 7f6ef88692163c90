//! Program binaries, which applications store and later releases must still open.
//!
//! | Bytes | Field |
//! |---|---|
//! | 8 | [`MAGIC`] |
//! | 4 | the format's version, little-endian |
//! | 32 | the BLAKE3 hash of all that follows |
//! | 1 | the [`BinaryKind`] |
//! | 8 | the length of the bitcode, little-endian |
//! | any | the bitcode |
//! | 32, optional | a tag for the build of Scoria and the device's capabilities |
//! | the rest | the executable's outline, in that build's own encoding |

use scoria_interface::{Bitcode, Capabilities, Executable, decode, encode};

use crate::{Key, installation};

const MAGIC: &[u8; 8] = b"\x7fSCORIA\n";
const VERSION: u32 = 1;

/// The values are those of `CL_PROGRAM_BINARY_TYPE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryKind {
    Object = 1,
    Library = 2,
    Executable = 4,
}

#[derive(Clone, Debug)]
pub struct Binary {
    pub kind: BinaryKind,
    pub bitcode: Bitcode,
    /// Present when this build made it for these capabilities. Otherwise it is compiled again from the bitcode.
    pub executable: Option<Executable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidBinary {
    #[error("the binary was not made by Scoria")]
    Foreign,
    #[error("the binary was made by a later release of Scoria")]
    TooNew,
    #[error("the binary is truncated or altered")]
    Damaged,
}

pub fn write_binary(
    kind: BinaryKind,
    bitcode: &[u8],
    executable: Option<&Executable>,
    capabilities: &Capabilities,
) -> Vec<u8> {
    let compiled = executable.map(|executable| [&tag(capabilities).bytes()[..], &encode(executable)].concat());
    seal(&[&[kind as u8], &(bitcode.len() as u64).to_le_bytes()[..], bitcode, &compiled.unwrap_or_default()].concat())
}

pub fn read_binary(bytes: &[u8], capabilities: &Capabilities) -> Result<Binary, InvalidBinary> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(InvalidBinary::Foreign)?;
    let (version, rest) = rest.split_first_chunk().ok_or(InvalidBinary::Damaged)?;
    match u32::from_le_bytes(*version) {
        0 => Err(InvalidBinary::Damaged),
        VERSION => read_version_1(rest, capabilities).ok_or(InvalidBinary::Damaged),
        _ => Err(InvalidBinary::TooNew),
    }
}

fn read_version_1(bytes: &[u8], capabilities: &Capabilities) -> Option<Binary> {
    let (checksum, body) = bytes.split_first_chunk()?;
    if blake3::hash(body) != *checksum {
        return None;
    }
    let (&kind, rest) = body.split_first()?;
    let kind =
        [BinaryKind::Object, BinaryKind::Library, BinaryKind::Executable].into_iter().find(|k| *k as u8 == kind)?;
    let (length, rest) = rest.split_first_chunk()?;
    let (bitcode, compiled) = rest.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
    let executable = compiled.strip_prefix(tag(capabilities).bytes()).and_then(decode);
    Some(Binary { kind, bitcode: Bitcode::from(bitcode), executable })
}

fn seal(body: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes(), blake3::hash(body).as_bytes(), body].concat()
}

fn tag(capabilities: &Capabilities) -> Key {
    Key::new(&[installation::this_build().bytes(), &encode(capabilities)])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sample() -> Vec<u8> {
        write_binary(BinaryKind::Executable, b"bitcode", Some(&Executable::default()), &Capabilities::default())
    }

    #[test]
    fn the_executable_serves_only_the_device_it_was_made_for() {
        let same = read_binary(&sample(), &Capabilities::default()).unwrap();
        let other = read_binary(&sample(), &Capabilities { fp64: false, ..Capabilities::default() }).unwrap();
        assert_eq!((same.executable.is_some(), other.executable.is_some()), (true, false));
        assert_eq!((other.kind, &other.bitcode[..]), (BinaryKind::Executable, &b"bitcode"[..]));
    }

    #[test]
    fn a_version_1_binary_of_another_build_opens() {
        let body = b"\x02\x03\0\0\0\0\0\0\0oldthe tag and the executable of some other build";
        let bytes = [&b"\x7fSCORIA\n\x01\0\0\0"[..], blake3::hash(body).as_bytes(), body].concat();
        let binary = read_binary(&bytes, &Capabilities::default()).unwrap();
        assert_eq!(
            (binary.kind, &binary.bitcode[..], binary.executable.is_none()),
            (BinaryKind::Library, &b"old"[..], true)
        );
    }

    #[test]
    fn every_truncation_and_flipped_bit_is_refused() {
        let whole = sample();
        for bit in 0..whole.len() * 8 {
            let mut altered = whole.clone();
            altered[bit / 8] ^= 1 << (bit % 8);
            assert!(read_binary(&altered, &Capabilities::default()).is_err());
            assert!(read_binary(&whole[..bit / 8], &Capabilities::default()).is_err());
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_body_is_accepted_only_if_it_holds_its_bitcode(kind in 0..6u8, length in 0..20u64, rest in "[a-z]{0,20}") {
            let bytes = seal(&[&[kind], &length.to_le_bytes()[..], rest.as_bytes()].concat());
            let valid = kind.is_power_of_two() && length as usize <= rest.len();
            prop_assert_eq!(read_binary(&bytes, &Capabilities::default()).is_ok(), valid);
        }
    }
}
