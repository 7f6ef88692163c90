use proptest::prelude::*;
use scoria_interface::PrintfKind::{self, Float, Integer, Pointer};

use super::*;

const BASE: u64 = 0xffff_8000_0000_1000;
/// Where the segment of every test has the string "text".
const TEXT: u64 = BASE + 500;

type Lanes<'a> = (PrintfKind, u8, &'a [u64]);

fn segment(format: &str) -> Segment {
    let mut bytes = format.as_bytes().to_vec();
    bytes.resize((TEXT - BASE) as usize, 0);
    bytes.extend(b"text");
    Segment { size: 1000, bytes, ..Segment::default() }
}

fn buffer(records: &[u8]) -> Vec<u8> {
    [&(records.len() as u32).to_le_bytes(), &printf_header(1 << 20)[4..], records].concat()
}

fn record(arguments: &[Lanes]) -> (Vec<PrintfArgument>, Vec<u8>) {
    let mut record = [&[0; 4][..], &BASE.to_le_bytes()].concat();
    for &(_, bytes, lanes) in arguments {
        record.extend(lanes.iter().flat_map(|lane| lane.to_le_bytes().into_iter().take(bytes.into())));
        record.resize(record.len().next_multiple_of(4), 0);
    }
    let call = arguments.iter().map(|&(kind, bytes, lanes)| PrintfArgument { kind, bytes, lanes: lanes.len() as u8 });
    (call.collect(), record)
}

fn print(format: &str, arguments: &[Lanes]) -> String {
    let (call, record) = record(arguments);
    let printed = render_printf(&buffer(&record), &[call], &[(BASE, &segment(format))]);
    assert!(printed.complete);
    String::from_utf8_lossy(&printed.text).into()
}

#[test]
fn scalars() {
    let minus = |value: i64| (-value) as u64;
    assert_eq!(print("%-+5d|%06.3i|", &[(Integer, 4, &[10]), (Integer, 4, &[minus(7)])]), "+10  |  -007|");
    assert_eq!(
        print("%hhd %hx %#o", &[(Integer, 4, &[200]), (Integer, 4, &[minus(1)]), (Integer, 4, &[8])]),
        "-56 ffff 010"
    );
    assert_eq!(
        print("%ld %zu", &[(Integer, 8, &[minus(1 << 40)]), (Integer, 8, &[1 << 32])]),
        "-1099511627776 4294967296"
    );
    assert_eq!(print("%08.2f %a", &[(Float, 8, &[2.5f64.to_bits()]), (Float, 4, &[0x3fc0_0000])]), "00002.50 0x1.8p+0");
    assert_eq!(print("%f", &[(Float, 8, &[f64::MIN.to_bits()])]).len(), 317);
    assert_eq!(print("%-3c|%p", &[(Integer, 4, &[65]), (Pointer, 8, &[0xab])]), "A  |0x00000000000000ab");
}

#[test]
fn strings() {
    assert_eq!(print("%6s|%.2s|%%s", &[(Pointer, 8, &[TEXT]), (Pointer, 8, &[TEXT + 1])]), "  text|ex|%s");
    assert_eq!(print("[%s] %s", &[(Pointer, 8, &[TEXT + 100]), (Pointer, 8, &[0])]), "[] (null)");
}

#[test]
fn vectors() {
    assert_eq!(print("%#v3hhx %d", &[(Integer, 1, &[1, 2, 0xfa]), (Integer, 4, &[5])]), "0x1,0x2,0xfa 5");
    assert_eq!(print("%v2hd", &[(Integer, 2, &[0xffff, 7])]), "-1,7");
    assert_eq!(print("%v4hg", &[(Float, 2, &[0x3e00, 0xfbff, 0x0001, 0x7c00])]), "1.5,-65504,5.96046e-08,inf");
    assert_eq!(print("%2.1v2hlf", &[(Float, 4, &[0x3f80_0000, 0xc000_0000])]), "1.0,-2.0");
}

#[test]
fn what_is_not_a_conversion_is_shown_as_written() {
    assert_eq!(print("%n %*d %99999d %d %d %", &[(Integer, 4, &[1])]), "%n %*d %99999d 1 %d %");
}

#[test]
fn a_full_buffer_gives_the_calls_that_fitted() {
    let (call, record) = record(&[(Integer, 4, &[3])]);
    let header = [48u32, 40, 32, 0].map(u32::to_le_bytes).concat();
    let full = [&header[..], &record, &record, &[0xff; 8]].concat();
    assert_eq!(printf_used_bytes(&full), 48);
    assert_eq!(
        render_printf(&full, &[call], &[(BASE, &segment("%d,"))]),
        Printed { text: b"3,3,".into(), complete: false }
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn integers_print_as_in_rust(value: i64, width in 1..30usize) {
        let lanes = [value as u64];
        let text = print(&format!("%+0{width}ld %-{width}x"), &[(Integer, 8, &lanes), (Integer, 4, &lanes)]);
        prop_assert_eq!(text, format!("{value:+0width$} {:<width$x}", value as u32));
    }

    #[test]
    fn damage_spares_the_records_before_it(format in "[%0-9.vhlsdfc#-]{0,12}", damage: Vec<u8>) {
        let arguments: &[Lanes] = &[(Float, 2, &[1, 2, 3]), (Pointer, 8, &[TEXT])];
        let (call, record) = record(arguments);
        let printed = render_printf(&buffer(&[record, damage].concat()), &[call], &[(BASE, &segment(&format))]);
        prop_assert!(String::from_utf8_lossy(&printed.text).starts_with(&print(&format, arguments)));
    }
}
