// What compilers report. The first few are for messages that have no finding of their own.

FINDING(COMPILE_ERROR, "compile-error", ERROR,
        "A compiler, a linker or CMake reported an error",
        "The build failed, so the figures that it printed may be for only a part of the code.",
        "Fix the first error first: later ones often follow from it.")

FINDING(PTXAS_WARNING, "ptxas-warning", WARNING,
        "A warning of ptxas",
        "ptxas, which turns PTX into machine code, ignored or changed something that the code or "
        "an option asked for.",
        "Act on the message, or accept it in the baseline or the policy.")

FINDING(NVLINK_WARNING, "nvlink-warning", WARNING,
        "A warning of the device linker",
        "nvlink left something out, most often an object or a library that holds no code for the "
        "architecture being linked.",
        "Give the device link the same `-gencode` options as every compile that it links.")

FINDING(CUDA_WARNING, "cuda-warning", WARNING,
        "A warning of nvcc or the CUDA front end",
        "The front end reads each source once for every architecture, so one warning is printed "
        "many times.",
        "Fix the line that it names. `#pragma nv_diag_suppress NUMBER` silences one numbered "
        "warning.")

FINDING(HOST_WARNING, "host-warning", WARNING,
        "A warning of the host compiler or linker",
        "gcc, clang or MSVC warned about host code. It fails a gate only if the policy denies it.",
        "Fix the line that it names. nvcc passes `-Xcompiler` options on to the host compiler.")

FINDING(CMAKE_WARNING, "cmake-warning", WARNING,
        "A warning of CMake or the build tool",
        "The build's own description drew a warning. It fails a gate only if the policy denies "
        "it.",
        "Fix the CMake file or the option that it names.")

FINDING(COMPILER_NOTE, "compiler-note", NOTE,
        "A remark of a CUDA compiler",
        "ptxas or nvlink printed a remark that holds no figures.",
        "Nothing needs to be done.")

FINDING(BUILD_FAILED, "build-failed", ERROR,
        "The build stopped",
        "A command failed, and the log has no error that Spillway knows. The lines shown are the "
        "last that it has before the failure.",
        "Run the failed command alone, with standard error in the log (`2>&1`).")

FINDING(COMPILER_KILLED, "compiler-killed", ERROR,
        "A compiler was killed, or ran out of memory",
        "Nearly always, the parallel compiles need more memory than the machine or the container "
        "has. One that instantiates many templates can take several gigabytes.",
        "Run fewer jobs (`-j`, `MAX_JOBS`, nvcc's `--threads`), or split the source. Under "
        "`spillway launch`, compiles wait for memory by themselves.")
MESSAGE(COMPILER_KILLED, ANY, "died due to signal 9")
MESSAGE(COMPILER_KILLED, ANY, "Killed signal terminated program")
MESSAGE(COMPILER_KILLED, ANY, "Killed (program ")
MESSAGE(COMPILER_KILLED, ANY, "Memory allocation failure")
MESSAGE(COMPILER_KILLED, ANY, "is out of heap space")

FINDING(LAUNCH_BOUNDS_IGNORED, "launch-bounds-ignored", WARNING,
        "ptxas ignored a launch bound",
        "`__launch_bounds__(threads, blocks)` asks for more than one SM of this architecture "
        "holds: threads times blocks is over its threads per SM, or blocks is over its blocks per "
        "SM. Shared memory plays no part. ptxas drops the bound, so the kernel may take more "
        "registers than was meant.",
        "Choose the second argument by `__CUDA_ARCH__`, at most the architecture's threads per SM "
        "divided by the first, or leave it out. (512, 4) fits sm_80 and sm_90, but sm_86 holds "
        "(512, 3) and sm_75 only (512, 2).")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, "Value of threads per SM")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, "Value of minnctapersm")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, "Value of maxntid")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, "nctapersm is ignored")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, "minnctapersm will be ignored")
MESSAGE(LAUNCH_BOUNDS_IGNORED, ANY, " specified for entry ")

FINDING(UNKNOWN_STACK_SIZE, "unknown-stack-size", WARNING,
        "A kernel's stack size cannot be determined",
        "The kernel reaches a recursive function, a call through a pointer or `alloca`. It gets "
        "the default stack, and overflows it without a message.",
        "Replace the recursion with a loop, or set a large enough stack with "
        "`cudaDeviceSetLimit(cudaLimitStackSize, bytes)`.")
MESSAGE(UNKNOWN_STACK_SIZE, ANY, "cannot be statically determined")

FINDING(LOCAL_MEMORY_USED, "local-memory-used", WARNING,
        "A function uses local memory",
        "`-warn-lmem-usage` reports every stack frame. An array with an index that is unknown at "
        "compile time needs one, without being a spill.",
        "Unroll the loops that index the array, or move it to shared memory.")
MESSAGE(LOCAL_MEMORY_USED, ANY, "Local memory used for function")

FINDING(TOO_MUCH_SHARED_MEMORY, "too-much-shared-memory", ERROR,
        "A kernel declares too much shared memory",
        "Static `__shared__` variables are limited to 48 KB a block on most targets, even where "
        "the GPU has more.",
        "Use smaller tiles, or make the array `extern __shared__` and opt in to more with "
        "`cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes)`.")
MESSAGE(TOO_MUCH_SHARED_MEMORY, ANY, "uses too much shared data")

FINDING(TOO_MUCH_CONSTANT_MEMORY, "too-much-constant-memory", ERROR,
        "The code holds too much constant data",
        "A constant bank holds 64 KB. All `__constant__` variables of a file share one, and under "
        "`-rdc` those of the whole program.",
        "Move large tables to `__device__ const` arrays. For constants that the compiler made, "
        "pass `-Xptxas --disable-optimizer-constants`.")
MESSAGE(TOO_MUCH_CONSTANT_MEMORY, ANY, "too much constant data")
MESSAGE(TOO_MUCH_CONSTANT_MEMORY, ANY, "too much global constant data")
MESSAGE(TOO_MUCH_CONSTANT_MEMORY, ANY, "too much data for compiler-generated constants")

FINDING(TOO_MUCH_LOCAL_MEMORY, "too-much-local-memory", ERROR,
        "A kernel needs too much local memory",
        "Each thread's arrays and stack are over the architecture's limit.",
        "Give the kernel a workspace in global memory instead.")
MESSAGE(TOO_MUCH_LOCAL_MEMORY, ANY, "uses too much local data")
MESSAGE(TOO_MUCH_LOCAL_MEMORY, ANY, "bytes stack but limited to")

FINDING(TOO_MANY_PARAMETERS, "too-many-parameters", ERROR,
        "A kernel's parameters are too large",
        "Parameters are limited to 4,096 bytes, or 32,764 from CUDA 12.1 on sm_70 and newer.",
        "Copy the data to device memory and pass a pointer.")
MESSAGE(TOO_MANY_PARAMETERS, ANY, "uses too much parameter space")
MESSAGE(TOO_MANY_PARAMETERS, ANY, "Formal parameter space overflowed")

FINDING(REGISTER_LIMIT_OVERRIDDEN, "register-limit-overridden", WARNING,
        "One register limit replaced another",
        "`-maxrregcount`, `__launch_bounds__` and `__maxnreg__` each limit registers. Two of them "
        "disagree, or the value is outside what the architecture allows.",
        "Set the limit in one place. `__launch_bounds__` on the kernel is the most portable.")
MESSAGE(REGISTER_LIMIT_OVERRIDDEN, ANY, "Overriding maximum register limit")
MESSAGE(REGISTER_LIMIT_OVERRIDDEN, ANY, "Overriding global maxrregcount")
MESSAGE(REGISTER_LIMIT_OVERRIDDEN, ANY, "Too big maxrregcount")
MESSAGE(REGISTER_LIMIT_OVERRIDDEN, ANY, "adjusting per thread register count")

FINDING(REGISTER_LIMIT_TOO_LOW, "register-limit-too-low", ERROR,
        "The code does not fit its register limit",
        "An instruction, or a function compiled on its own under `-rdc`, needs more registers "
        "than the kernel's launch bounds, `-maxrregcount` or the hardware allow.",
        "If the limit is under 255, loosen it: `setmaxnreg` does not. Or use smaller tiles. "
        "Compile a callee with a `-maxrregcount` that fits its kernel, or let it be inlined "
        "(`-dlto`, or one source file).")
MESSAGE(REGISTER_LIMIT_TOO_LOW, ANY, "with max regcount of")
MESSAGE(REGISTER_LIMIT_TOO_LOW, ANY, "Insufficient registers")
MESSAGE(REGISTER_LIMIT_TOO_LOW, ANY, "requires more registers")
MESSAGE(REGISTER_LIMIT_TOO_LOW, ANY, "Register allocation failed")

FINDING(PERFORMANCE_LOSS, "performance-loss", NOTE,
        "ptxas gave up an optimisation",
        "ptxas made asynchronous `wgmma` instructions wait for each other, or ignored "
        "`setmaxnreg`. The code is right but slower. ptxas prints this as information, so "
        "`-Werror` misses it.",
        "Remove the reason that the message gives: inline every call in the pipeline (`printf` "
        "and `assert` are calls, so build with `-DNDEBUG` and without `-rdc`), leave accumulators "
        "alone until the wait, or use a smaller tile. `setmaxnreg` needs `__launch_bounds__`.")
MESSAGE(PERFORMANCE_LOSS, ANY, "Potential Performance Loss")

FINDING(HOST_CALL_FROM_DEVICE, "host-call-from-device", WARNING,
        "Device code calls a host function",
        "The function has no device version. From a `__host__ __device__` function this is only a "
        "warning, but the call is not made if that path runs on the GPU.",
        "Mark the callee `__host__ __device__`, use its `cuda::std` counterpart, or make the "
        "caller `__host__` only. For `constexpr` callees, pass `--expt-relaxed-constexpr`.")
MESSAGE(HOST_CALL_FROM_DEVICE, ANY, "calling a __host__ function")
MESSAGE(HOST_CALL_FROM_DEVICE, ANY, "calling a constexpr __host__ function")
MESSAGE(HOST_CALL_FROM_DEVICE, ANY, "calling a host function")
MESSAGE(HOST_CALL_FROM_DEVICE, ANY, "reference to __host__ function")
MESSAGE(HOST_CALL_FROM_DEVICE, ANY, "call to __host__ function")

FINDING(LOCAL_TYPE_IN_KERNEL, "local-type-in-kernel", ERROR,
        "A function-local type is a kernel's template argument",
        "nvcc writes a launch stub for each kernel, at file scope, where a type defined inside a "
        "function has no name. The host compiler then fails on the generated file.",
        "Move the type out of the function, to namespace scope.")
MESSAGE(LOCAL_TYPE_IN_KERNEL, ANY, "A type local to a function")
MESSAGE(LOCAL_TYPE_IN_KERNEL, ANY, "A type defined inside a __host__ function")

FINDING(UNRESOLVED_DEVICE_SYMBOL, "unresolved-device-symbol", ERROR,
        "A device function or variable has no definition",
        "Device code uses something that is defined in another file, or nowhere.",
        "Define it in a header, or compile with `-rdc=true` (in CMake, "
        "`CUDA_SEPARABLE_COMPILATION`) and give the device link the object that defines it.")
MESSAGE(UNRESOLVED_DEVICE_SYMBOL, ANY, "Unresolved extern ")
MESSAGE(UNRESOLVED_DEVICE_SYMBOL, ANY, "Undefined reference to '")

FINDING(UNSUPPORTED_ARCHITECTURE, "unsupported-architecture", ERROR,
        "The toolkit does not know an architecture",
        "The architecture is newer than the toolkit, or the toolkit has dropped it: CUDA 12 "
        "starts at sm_50 and CUDA 13 at sm_75.",
        "Choose from `nvcc --list-gpu-code`, or change the toolkit. `GPU_ARCHS=ALL` asks the "
        "toolkit.")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "Unsupported gpu architecture")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "unsupported CUDA gpu architecture")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "is not defined for option 'gpu-")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "is not defined for option 'arch")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "invalid value for --gpu-architecture")
MESSAGE(UNSUPPORTED_ARCHITECTURE, ANY, "Unknown arch name")

FINDING(DEPRECATED_ARCHITECTURE, "deprecated-architecture", WARNING,
        "A later toolkit will drop an architecture",
        "The build names an old architecture that this toolkit still supports.",
        "Drop the architecture, or pass `-Wno-deprecated-gpu-targets`.")
MESSAGE(DEPRECATED_ARCHITECTURE, ANY, "architectures are deprecated")
MESSAGE(DEPRECATED_ARCHITECTURE, ANY, "architecture is deprecated")
MESSAGE(DEPRECATED_ARCHITECTURE, ANY, "Support for offline compilation for architectures")

FINDING(FEATURE_NEEDS_ARCHITECTURE, "feature-needs-architecture", ERROR,
        "An instruction is missing on an architecture",
        "The source uses an instruction that one of the architectures being built lacks. Some, "
        "such as `wgmma`, exist only on an `a` or `f` target.",
        "Guard the code with `__CUDA_ARCH__`, or limit the file with "
        "`spillway_source_architectures`.")
MESSAGE(FEATURE_NEEDS_ARCHITECTURE, ANY, "requires .target sm_")
MESSAGE(FEATURE_NEEDS_ARCHITECTURE, ANY, "not supported on .target")
MESSAGE(FEATURE_NEEDS_ARCHITECTURE, ANY, "cannot be compiled for architecture")

FINDING(UNSUPPORTED_PTX_VERSION, "unsupported-ptx-version", ERROR,
        "The PTX is newer than its assembler",
        "A newer toolkit wrote the PTX than the driver or the ptxas that reads it. A driver reads "
        "PTX only where the program has no cubin for the GPU.",
        "Update the driver, build a cubin for the GPU (`GPU_ARCHS`), or take an older ptxas off "
        "`PATH`.")
MESSAGE(UNSUPPORTED_PTX_VERSION, ANY, "Unsupported .version")

FINDING(UNSUPPORTED_HOST_COMPILER, "unsupported-host-compiler", ERROR,
        "The toolkit does not support the host compiler",
        "nvcc reads the host compiler's headers, so each toolkit supports only a range of gcc, "
        "clang and MSVC versions. CUDA 11.4 takes gcc up to 11, 12.0 up to 12, 12.4 up to 13, "
        "12.8 up to 14, and 13.0 up to 15.",
        "Name a supported one with `-ccbin` (in CMake, `CMAKE_CUDA_HOST_COMPILER`; for other "
        "builds, `NVCC_PREPEND_FLAGS=\"-ccbin g++-12\"`), or update the toolkit.")
MESSAGE(UNSUPPORTED_HOST_COMPILER, ANY, "unsupported GNU version")
MESSAGE(UNSUPPORTED_HOST_COMPILER, ANY, "unsupported clang version")
MESSAGE(UNSUPPORTED_HOST_COMPILER, ANY, "unsupported Microsoft Visual Studio version")

FINDING(UNUSED_DECLARATION, "unused-declaration", WARNING,
        "The CUDA front end found something unused",
        "A variable or function is never used, perhaps only on some architectures.",
        "Remove it, or mark it `[[maybe_unused]]`.")
MESSAGE(UNUSED_DECLARATION, ANY, "was declared but never referenced")
MESSAGE(UNUSED_DECLARATION, ANY, "was set but never used")
