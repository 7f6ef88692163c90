//! Evaluates many expressions on the device, in one kernel.

use super::types::{self, Type};
use crate::{Result, Session, fail};

/// An expression of `a`, `b`, `c` and `d`, and the arguments to try it on.
pub struct Case {
    /// `#` stands for the vector width, and `T` for the type of `a`. `t` (a `T`) and `i` (of ints) take second results.
    pub expression: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub width: usize,
    /// A set for each lane of each work-item.
    pub arguments: Vec<Vec<u64>>,
}

impl Case {
    /// With special values and `count` random ones.
    pub fn new(session: &Session, expression: &str, parameters: &[Type], result: Type, count: usize) -> Self {
        let arguments = types::arguments(&mut session.rng(), parameters, count);
        Self { expression: expression.to_owned(), parameters: parameters.to_vec(), result, width: 1, arguments }
    }

    pub fn with_width(mut self, width: usize) -> Self {
        self.arguments.truncate(self.arguments.len() / width * width);
        Self { width, ..self }
    }

    /// Says which call gave `actual`.
    pub fn describe(&self, arguments: &[u64], actual: u64) -> String {
        let show = |(of, &bits): (&Type, &u64)| format!("{of} {:e} ({bits:#x})", of.decode(bits).to_f64());
        let arguments: Vec<_> = self.parameters.iter().zip(arguments).map(show).collect();
        let Self { expression, width, .. } = self;
        format!("{expression}, {width} wide, of {} gave {}", arguments.join(", "), show((&self.result, &actual)))
    }

    /// A statement that reads the arguments from `input` onwards, and writes the results from `output` onwards.
    fn source(&self, input: usize, output: usize) -> String {
        let (count, result, scalar) = (self.arguments.len(), self.result, self.width == 1);
        let load = |(index, (of, name)): (usize, (&Type, char))| {
            let start = input + index * count;
            let bits = if scalar { format!("in[{start} + id]") } else { format!("vload#(id, in + {start})") };
            format!("{of}# {name} = as_{of}#(convert_{}#({bits}));\n", of.unsigned())
        };
        let loads: String = self.parameters.iter().zip('a'..).enumerate().map(load).collect();
        let bits = format!("convert_ulong#(as_{}#(r))", result.unsigned());
        let store = if scalar {
            format!("out[{output} + id] = {bits}")
        } else {
            format!("vstore#({bits}, id, out + {output})")
        };
        let (items, first, expression) = (count / self.width, self.parameters[0], &self.expression);
        format!(
            "if (id < {items}) {{\n{loads}typedef {first}# T; T t; int# i; {result}# r = ({expression}); {store};\n}}\n"
        )
        .replace('#', &if scalar { String::new() } else { self.width.to_string() })
    }
}

/// Enables the optional types that the device has.
pub const PREAMBLE: &str = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n";

/// The bits of each case's results.
pub fn evaluate(session: &Session, cases: &[&Case], options: &str) -> Result<Vec<Vec<u64>>> {
    let (mut body, mut input, mut outputs) = (String::new(), Vec::new(), 0);
    for case in cases {
        body += &case.source(input.len(), outputs);
        input.extend((0..case.parameters.len()).flat_map(|index| case.arguments.iter().map(move |set| set[index])));
        outputs += case.arguments.len();
    }
    let head = "kernel void k(global const ulong *in, global ulong *out) {\nuint id = get_global_id(0);";
    let kernel = session.kernel(&format!("{PREAMBLE}{head}\n{body}}}"), options)?;
    let (input, output) = (session.upload(&input)?, session.zeros::<u64>(outputs)?);
    let items = cases.iter().map(|case| case.arguments.len() / case.width).max().unwrap_or(1);
    session.queue.run(&kernel, items.next_multiple_of(64), &[&input, &output])?;
    let mut results = session.read::<u64>(&output)?.into_iter();
    Ok(cases.iter().map(|case| results.by_ref().take(case.arguments.len()).collect()).collect())
}

/// The bits that a set of arguments must give, or nothing where the specification leaves them open.
type Model = Box<dyn Fn(&[u64]) -> Option<u64>>;

/// Cases whose results are known to the bit, but for a NaN's payload.
#[derive(Default)]
pub struct ExactCases(Vec<(Case, Model)>);

impl ExactCases {
    pub fn add(&mut self, case: Case, model: impl Fn(&[u64]) -> Option<u64> + 'static) {
        self.0.push((case, Box::new(model)));
    }

    pub fn check(&self, session: &Session) -> Result {
        let results = evaluate(session, &Vec::from_iter(self.0.iter().map(|(case, _)| case)), "-cl-std=CL3.0")?;
        let mut faults = Vec::new();
        for ((case, model), results) in self.0.iter().zip(results) {
            let is_nan = |bits| case.result.decode(bits).is_nan();
            faults.extend(case.arguments.iter().zip(results).find_map(|(arguments, actual)| {
                let expected = model(arguments).filter(|&bits| bits != actual && !(is_nan(bits) && is_nan(actual)))?;
                Some(format!("{}, expected {expected:#x}", case.describe(arguments, actual)))
            }));
        }
        report(&faults)
    }
}

/// Fails with a line for each fault.
pub fn report(faults: &[String]) -> Result {
    if !faults.is_empty() {
        fail!("{}", faults.join("\n"));
    }
    Ok(())
}
