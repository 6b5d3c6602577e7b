// What Spillway finds in figures, in a comparison, and in an input that can give no verdict.

FINDING(SPILL, "spill", WARNING,
        "A kernel spills registers",
        "The kernel has more live values than registers, so ptxas keeps some in local memory, "
        "which is far slower. The bytes count instructions in the code, not traffic: a spill in "
        "an inner loop costs the most.",
        "Loosen `__launch_bounds__` or `-maxrregcount`, unroll less, or give each thread less "
        "work. `spillway tune` shows what each register limit costs. In a kernel with `setmaxnreg`, "
        "the limit is instead the count of the branch that spills. Accept a harmless spill in the "
        "baseline or the policy.")
MESSAGE(SPILL, ANY, "Registers are spilled to local memory")

FINDING(CALLEE_SPILL, "callee-spill", WARNING,
        "A function that a kernel calls spills registers",
        "A function that was not inlined spills. Saving registers around a call counts too, so "
        "even a small one can. The kernel's own figures do not include it.",
        "Let the function be inlined (`__forceinline__`, or `-dlto` across files), or loosen the "
        "kernel's register limit.")

FINDING(LOCAL_MEMORY, "local-memory", WARNING,
        "A kernel keeps data in local memory",
        "The kernel keeps data in local memory, which is as slow as global memory once it misses "
        "the cache. Usually it is an array that is indexed by a value unknown at compile time, is "
        "too large for registers, or has its address taken. printf, and sin, cos and tan of "
        "large arguments, use a little too.",
        "Index the array by constants only (`#pragma unroll` on loops of a fixed length), make it "
        "smaller, or move it to shared memory. If it is meant, write the baseline again or add "
        "an exemption.")

FINDING(CANNOT_LAUNCH, "cannot-launch", ERROR,
        "A kernel cannot launch at its block size",
        "One block needs more threads, registers or shared memory than the architecture allows. "
        "The launch fails at run time, and the compiler does not warn.",
        "Use a smaller block or less shared memory, or state the block size in "
        "`__launch_bounds__` so that ptxas fits the registers to it.")

FINDING(LIMIT_EXCEEDED, "limit-exceeded", ERROR,
        "A figure is past the policy's limit",
        "The policy sets a limit for this kernel or architecture, and the build is past it.",
        "Bring the figure back, or change the limit.")

FINDING(TOLERANCE_EXCEEDED, "tolerance-exceeded", ERROR,
        "A figure grew more than the policy allows",
        "The change from the baseline is larger than the policy's tolerance.",
        "`spillway diff` shows what changed. If it is meant, write a new baseline.")

FINDING(OCCUPANCY_LOST, "occupancy-lost", WARNING,
        "Fewer blocks fit on an SM than in the baseline",
        "Registers and shared memory are handed out in steps, so a small rise can cost a whole "
        "block per SM.",
        "Hold the old figure with `__launch_bounds__(threads, blocks)`, or measure the kernel and "
        "write a new baseline.")

FINDING(CODE_CHANGED, "code-changed", ERROR,
        "The machine code changed",
        "With `--same-code`, every kernel must have the baseline's machine code.",
        "`spillway diff OLD NEW --kernel NAME` shows the instructions that changed.")

FINDING(FP64_INTRODUCED, "fp64-introduced", WARNING,
        "Double precision is new here",
        "The kernel had no FP64 instruction in the baseline. Most GPUs run them 32 or 64 times "
        "slower than FP32. A constant such as 0.1 without its f is the usual cause.",
        "Write 0.1f and call the float functions. `spillway show` gives the count; a limit on "
        "fp64_instructions makes this fail.")

FINDING(TENSOR_CORES_LOST, "tensor-cores-lost", WARNING,
        "Tensor cores are no longer used",
        "The kernel had matrix instructions in the baseline, and has none now.",
        "Check its types, alignments and tile shapes, and the architecture guards around that "
        "code. A `min` limit on tensor_instructions makes this fail.")

FINDING(ARCHITECTURE_MISSING, "architecture-missing", ERROR,
        "A required architecture was not built",
        "Its kernels were not checked, and a release from this build would lack them.",
        "Build it, pass `--partial` to check only a local build's share, or write a new baseline "
        "if it was dropped on purpose.")

FINDING(KERNEL_GONE, "kernel-gone", NOTE,
        "A kernel of the baseline is not in the build",
        "It was removed or renamed, or the log is of a build that did not recompile it.",
        "Write a new baseline if it is gone for good. Otherwise gate the build folder, or the log "
        "of a clean build.")

FINDING(TOOLKIT_CHANGED, "toolkit-changed", NOTE,
        "The baseline is from another toolkit",
        "Registers and spills differ between toolkits with no change to the code.",
        "Change the toolkit and the baseline in a commit of their own.")

FINDING(UNUSED_EXEMPTION, "unused-exemption", NOTE,
        "An entry of the policy matches nothing",
        "The finding that it accepted is fixed, or its pattern no longer fits a kernel.",
        "Remove the entry, or correct its pattern.")

FINDING(NO_KERNELS, "no-kernels", ERROR,
        "The input holds no kernel's figures",
        "ptxas prints figures only when asked, only to standard error, and only for files that "
        "are compiled in this run. A hit in the cache of NVRTC, nvJitLink or the driver prints "
        "none.",
        "Add `-Xptxas -v` and keep standard error (`2>&1`) of a clean build, or use "
        "`spillway_enable` and give the build folder. For a JIT, pass `--no-cache` or set "
        "`CUDA_CACHE_DISABLE=1`.")

FINDING(CUT_SHORT, "cut-short", ERROR,
        "The input is cut short",
        "It stops in the middle of a kernel's figures, or says that it was truncated. Kernels "
        "that spill may be in the lost part.",
        "Download the whole log, or gate the build folder.")

FINDING(UNREADABLE_LINE, "unreadable-line", ERROR,
        "A line of figures cannot be read",
        "A line of ptxas or nvlink is damaged, or parallel jobs mixed their output so that spill "
        "figures belong to no certain function.",
        "Use the original log, keep each job's output together (Ninja, or `make -O`), or gate the "
        "build folder.")

FINDING(NO_RECORD, "no-record", ERROR,
        "An object has no valid record",
        "It was compiled without `spillway launch`, or changed after its record was written.",
        "Build again. Under `spillway_enable`, that recompiles the source.")

FINDING(OUT_OF_DATE, "out-of-date", ERROR,
        "A source has changed since it was compiled",
        "The content of a source, or of a header that it includes, is not what the object's "
        "record says was compiled.",
        "Build again. If the build tool sees nothing to do, since the file's time did not "
        "advance, remove the object or run `spillway refresh MANIFEST`.")

FINDING(NOT_LAUNCHED, "not-launched", ERROR,
        "The launcher never ran in this build",
        "The folder has device code and no record, so warnings and edited sources would go "
        "unseen.",
        "Put `spillway launch` before the compiler in whichever variable the build uses for it, "
        "such as `make CC=\"spillway launch nvcc\"`, or use `spillway_enable`; then build from "
        "clean. To judge only the binaries, name their files.")

FINDING(UNSEEN_SOURCE, "unseen-source", ERROR,
        "A source was compiled, and the log lacks its figures",
        "ptxas prints at least one line for every source and architecture, if it is asked to. "
        "This compile printed none, or too few, so its kernels may spill unseen.",
        "Give every compile `-Xptxas -v` and keep its standard error, or gate the build folder. "
        "If parallel jobs hide which source it is, build with Ninja or `make -O`. The policy can "
        "accept a source that has no kernels.")

FINDING(UNSEEN_OPTIONS, "unseen-options", ERROR,
        "A compile's options are in a file that cannot be read",
        "The log names a response file (`--options-file`), and not what it holds. That may be "
        "`-w`, which would hide warnings.",
        "Read the log where the build ran, keep the file beside the log, or gate the build "
        "folder. The policy can accept it.")

FINDING(UNSEEN_CODE, "unseen-code", ERROR,
        "The build holds device code that the launcher did not see",
        "A custom command or a rule ran nvcc without `spillway launch`, a library is older than "
        "its objects, or the code is a vendor's.",
        "Put `spillway launch` before that nvcc, and build and link again. To accept a vendor's "
        "file, exempt `unseen-code` for it in the policy.")

FINDING(NO_DEVICE_LINK, "no-device-link", ERROR,
        "Code built with -rdc has no device link",
        "Under separate compilation, registers, stack and shared memory are only final after the "
        "device link: 24 registers can become 254.",
        "Build the target that links the code, and pass it to `spillway_enable` too.")

FINDING(WARNINGS_OFF, "warnings-off", ERROR,
        "A source was compiled with warnings off",
        "`-w` also silences ptxas, so an ignored launch bound would go unseen.",
        "Remove `-w`, or accept it in the policy.")

FINDING(PTX_ONLY, "ptx-only", ERROR,
        "A source was compiled to PTX only",
        "ptxas did not run, so the kernels have no figures.",
        "Add a real architecture (`code=sm_80`), or accept it in the policy.")

FINDING(SPILLS_UNKNOWN, "spills-unknown", ERROR,
        "The input does not say whether a kernel spills",
        "The kernel uses a stack frame or local memory, and the input does not tell spills from "
        "local arrays. It is a resource dump, nvlink's lines alone, a log of CUDA 3, or a binary "
        "from before CUDA 12.6.",
        "Gate a log of `-Xptxas -v`, or the build folder. A baseline accepts the present stack "
        "and blocks its growth; an exemption in the policy accepts any.")

FINDING(UNCHECKABLE_LIMIT, "uncheckable-limit", ERROR,
        "The input lacks a figure that the gate needs",
        "An unknown figure is never taken for zero. Each kind of input gives only some figures, "
        "and mixed lines of parallel jobs leave some unknown.",
        "Give an input that holds the figure, such as the build folder, or narrow the limit to "
        "the kernels that have it.")

FINDING(SOURCE_MISSING, "source-missing", ERROR,
        "Part of the build is missing",
        "The baseline has kernels of sources that this input lacks. A log of an incremental build "
        "shows only what was recompiled, and a job's shard may have been lost.",
        "Build from clean, or gate the build folder, and give every shard. Pass `--partial` to "
        "judge only what is there. If the kernels were removed, write the baseline again.")

FINDING(FILTERED_REPORT, "filtered-report", ERROR,
        "The report was filtered",
        "It was written with `--kernel`, `--arch` or `--source`, so it holds only part of its "
        "build.",
        "Write it again without the filter, or pass `--partial` to the gate to judge only that "
        "part.")

FINDING(CODE_UNKNOWN, "code-unknown", ERROR,
        "The machine code cannot be compared",
        "`--same-code` needs each kernel's code_hash on both sides. Logs have none, and a "
        "baseline has them only on request.",
        "Compare build folders or binaries, or write the baseline with `--hashes`.")

FINDING(UNRELATED_BASELINE, "unrelated-baseline", ERROR,
        "The baseline shares no kernel with the build",
        "It was written for another project or target, so a comparison would mean nothing.",
        "Check the path, or write a new one with `spillway baseline`.")
