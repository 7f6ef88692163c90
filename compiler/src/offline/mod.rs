//! The command line.

mod fields;
mod listing;
mod named_passes;

use std::io::{Error, Result, Write};
use std::path::{Path, PathBuf};

use clap::Parser;
use scoria_client::{Step, parse_options};
use scoria_interface::{ArgumentFacts, Capabilities, Executable, Facts, Goal, Input, Options, Request};
use scoria_quirks::{DRIVERS, Driver, OFFLINE_DRIVER};

use crate::compile::compile;
use crate::pipeline::Inspection;

/// Compiles OpenCL C or OpenCL SPIR-V to Vulkan SPIR-V.
#[derive(Parser)]
#[command(name = "scoria-cc", version)]
struct Arguments {
    /// OpenCL C source, a SPIR-V module ending in .spv, or for --passes LLVM IR ending in .ll
    input: PathBuf,
    /// Where the module goes. With several kernels, each one's name is put before the extension
    #[arg(short, long, conflicts_with = "passes")]
    output: Option<PathBuf>,
    /// Build options, as for clBuildProgram
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    options: String,
    /// Write only this kernel
    #[arg(long)]
    kernel: Option<String>,
    /// Specialise the kernel to groups of this size, with aligned buffers that do not overlap
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',', requires = "kernel")]
    variant: Vec<u32>,
    /// Change one of the variant's facts, as in ragged=true or arguments.2.value=10
    #[arg(long, value_name = "NAME=VALUE", requires = "variant")]
    fact: Vec<String>,
    /// For --passes fuse, once for each kernel in turn: which array each argument is, as in 0=1,2=0
    #[arg(long, value_name = "ARGUMENT=ARRAY,...", requires = "passes")]
    arrays: Vec<String>,
    /// Take the quirks, limits and tuning of this Vulkan driver
    #[arg(long, default_value = OFFLINE_DRIVER.name, value_parser = Vec::from_iter(DRIVERS.iter().map(|driver| driver.name)))]
    driver: String,
    /// Change one of the device's capabilities, as in sub_group_size=64 or 'quirks=A|B'. A wrong name lists them
    #[arg(long, value_name = "NAME=VALUE")]
    device: Vec<String>,
    /// Target a device without VK_KHR_workgroup_memory_explicit_layout
    #[arg(long)]
    no_explicit_layout: bool,
    /// Run these passes and print the result. Any input but IR first goes through all that come before them
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', value_parser = named_passes::names())]
    passes: Vec<String>,
    /// Print what the last of those passes is given, instead of running it
    #[arg(long, requires = "passes")]
    stop_short: bool,
    #[command(flatten)]
    inspection: Inspection,
}

pub fn run() -> Result<()> {
    let arguments = Arguments::parse();
    let request = arguments.request()?;
    if !arguments.passes.is_empty() {
        let listing = named_passes::run(&request, &arguments).map_err(|error| Error::other(error.message))?;
        return std::io::stdout().write_all(listing.as_bytes());
    }
    if arguments.input_ends_in("ll") {
        return Err(Error::other("LLVM IR needs --passes"));
    }
    let response = compile(&request, &arguments.inspection);
    eprint!("{}", response.log);
    let executable = response.result.ok().and_then(|output| output.executable);
    write(&arguments, executable.ok_or(Error::other("the build failed"))?)
}

impl Arguments {
    fn input_ends_in(&self, extension: &str) -> bool {
        self.input.extension().is_some_and(|own| own == extension)
    }

    fn request(&self) -> Result<Request> {
        let bytes = std::fs::read(&self.input).map_err(|error| about(&self.input, error))?;
        let input = if self.input_ends_in("spv") {
            Input::Spirv { module: bytes, constants: Vec::new() }
        } else {
            Input::Source { text: bytes, headers: Vec::new() }
        };
        let driver = Driver::named(&self.driver).expect("clap has checked the name");
        let device = Capabilities { explicit_local_layout: !self.no_explicit_layout, ..Capabilities::default() };
        let capabilities = fields::set(&device.under(driver), &self.device)?;
        Ok(Request { input, goal: self.goal()?, options: self.build_options()?, capabilities })
    }

    fn build_options(&self) -> Result<Options> {
        let mut options = parse_options(&self.options, Step::Build).map_err(Error::other)?;
        let folder = self.input.parent().map(Path::as_os_str).unwrap_or_default();
        if !folder.is_empty() {
            options.front_end.push([b"-I", folder.as_encoded_bytes()].concat().into());
        }
        Ok(options)
    }

    fn goal(&self) -> Result<Goal> {
        let (Some(kernel), [_, ..]) = (&self.kernel, &self.variant[..]) else { return Ok(Goal::Executable) };
        let group_size = [0, 1, 2].map(|axis| self.variant.get(axis).map_or(1, |&size| size.max(1)));
        let arguments = vec![ArgumentFacts { zeros: 4, distinct: true, ..ArgumentFacts::default() }; 256].into();
        let facts = Facts { group_size, width_zeros: 4, arguments, most_lanes: Facts::ALL_LANES, ..Facts::default() };
        let facts = Box::new(fields::set(&facts, &self.fact)?);
        Ok(Goal::Kernel { name: kernel.clone(), facts: Some(facts) })
    }
}

fn write(arguments: &Arguments, mut executable: Executable) -> Result<()> {
    if let Some(name) = &arguments.kernel {
        executable.kernels.retain(|kernel| kernel.name == *name);
        if executable.kernels.is_empty() {
            return Err(Error::other(format!("the program has no kernel '{name}'")));
        }
    }
    let Some(output) = &arguments.output else { return Ok(()) };
    if executable.kernels.is_empty() {
        return Err(Error::other("the program has no kernel, so there is nothing to write"));
    }
    for kernel in &executable.kernels {
        let path =
            if executable.kernels.len() == 1 { output } else { &output.with_extension(format!("{}.spv", kernel.name)) };
        let bytes: Vec<_> = kernel.code.spirv.iter().flat_map(|word| word.to_le_bytes()).collect();
        std::fs::write(path, bytes).map_err(|error| about(path, error))?;
    }
    Ok(())
}

fn about(path: &Path, error: Error) -> Error {
    Error::new(error.kind(), format!("{}: {error}", path.display()))
}
