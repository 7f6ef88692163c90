//! Every lock of the driver, outermost first. A thread may wait for a lock only if all that it holds come earlier in
//! this table, so it never holds two of one rank.
//!
//! A once-cell counts as held while it is being filled, since other threads wait for that. One whose filling takes no
//! lock cannot be part of a cycle, and needs no rank.

pub trait Rank {
    /// Its place in the table.
    const INDEX: u32;
}

macro_rules! ranks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        enum Index {
            $($name,)*
        }

        pub(crate) const NAMES: &[&str] = &[$(stringify!($name),)*];

        $(
            $(#[$doc])*
            pub enum $name {}

            impl Rank for $name {
                const INDEX: u32 = Index::$name as u32;
            }
        )*
    };
}

ranks! {
    // Objects that the application sets up.
    /// A program's state on its devices.
    ProgramBuilds,
    /// The specialisation constants of a SPIR-V program.
    SpecConstants,
    /// Loading what earlier processes used of a kernel.
    Recalling,
    /// A kernel's arguments.
    KernelSettings,
    /// A command buffer's commands, until it is finalised.
    PendingCommands,
    /// A semaphore's signal, or the waits for its next.
    Semaphore,
    /// Who waits for a held event.
    EventWaiters,

    // Getting to know a device.
    /// Working out what queries report.
    Advertising,
    /// Probing its arithmetic.
    Probing,
    /// Opening its engine.
    Opening,
    /// Opening its Vulkan device.
    VulkanOpening,

    // Getting a command's memory ready.
    /// A queue's held commands. It stays locked while a command that is ready is issued.
    HeldCommands,
    /// Who is withholding work from an engine.
    Withholder,
    /// From making a command's memory resident on one of several devices until the command is issued.
    Residency,
    /// The objects that kernels reach by address, and whose contents the host holds.
    Holdings,
    /// The ranges of a storage that the host holds.
    HeldRanges,
    /// A storage's maps.
    Maps,

    // Recording and retiring batches.
    /// An engine's open batch.
    Recorder,
    /// Running an engine's finishers.
    Retiring,
    /// Recording a command buffer for replay.
    Recording,
    /// Building the kernel that compares variants.
    Comparer,
    /// A buffer's snapshot.
    Snapshot,
    /// What a map's host copy is known to equal.
    HostCopy,
    /// The host copies that a context keeps for later maps.
    KeptCopies,
    /// A kernel's variants.
    Tuner,
    /// The kinds of run that start with a kernel.
    Recipes,
    /// What has come of one of those.
    Recipe,
    /// Making the view of an image over another object.
    ImageView,
    /// A program's memory for large private arrays.
    PrivateMemory,
    /// When a queue's last timed command ended.
    QueueTime,
    /// An engine's submitted batches.
    InFlight,
    /// What an engine's retired batches have for the application.
    Deliveries,

    // Work beside an engine's batches.
    /// Compiling a kernel's general code, and loading it.
    KernelLoading,
    /// A run of the compiler that other threads want too.
    Compiling,
    /// Read by background work that is inside the Vulkan driver, which an exit waits for.
    Background,
    /// Read by the threads that help with a transfer, which its owner waits for.
    SharedWork,
    /// Making a side stream.
    SideStreamOpening,
    /// A side stream's open batch.
    SideStream,

    // What recording into any batch may need.
    /// A shader's pipelines.
    ShaderPipelines,
    /// A device's latest pipelines.
    RecentPipelines,
    /// Making a pipeline.
    PipelineCreation,
    /// The list of memory pools.
    Pools,
    /// A memory pool. It comes after every stream, so it cannot submit work.
    Pool,
    /// A device's unused pools of timestamps.
    SpareQueries,
    /// A device's list of pinned memory.
    Pinned,
    /// A device's list of timelines.
    Timelines,
    /// The logical devices that wait for semaphores.
    Waiters,
    /// A Vulkan queue, for a submission.
    VulkanQueue,

    // Nothing is taken under these.
    /// Making a Vulkan sampler.
    Sampler,
    /// A context's memory objects, by address.
    Addresses,
    /// The blocks behind unified shared memory.
    Claims,
    /// The held commands that may use such memory.
    HeldUsers,
    /// An object's destructor callbacks.
    Destructors,
    /// The failure of a transfer that threads share.
    SharedResult,
    /// The buffer that a context keeps for copies to and from OpenGL.
    GlStage,
    /// The X displays that have contexts of the driver's.
    GlDisplays,
    /// Xlib's handler of errors, while it is replaced.
    XErrors,
    /// The jobs of a pool of threads.
    Workers,
    /// The compiler that waits for a build.
    Standby,
    /// The builds that the process has cached in memory.
    BuildCache,
    /// The runs of the compiler that are under way.
    RunningBuilds,
    /// What a program's kernels add to its build log.
    LateLog,
    /// What is remembered of a kernel.
    Habits,
    /// The trace's file.
    Trace,
}
