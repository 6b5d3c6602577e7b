// What a build's own lines say about the kernels that follow them.
#include "log_text.h"
#include "unit.h"

#define BUILDING(step, name) step " Building CUDA object src/CMakeFiles/t.dir/" name ".cu.o\n"
#define A MODULE KERNEL("a", "80", 1)
#define B MODULE KERNEL("b", "80", 2)
#define UNSEEN "gap unseen-source\n"
#define ONLY_A(where) "a sm_80 r1 f0/0/0 s0" where "\n"
#define BOTH(a, b) "a sm_80 r1 f0/0/0 s0" a "\nb sm_80 r2 f0/0/0 s0" b "\n"

TEST(cmake_names_the_source) {
    assert_reads(BUILDING("[ 33%]", "a") A BUILDING("[100%]", "__/b") B,
                 BOTH(" in src/a.cu", " in b.cu"));
    assert_reads("[100%] Building NVCC (Device) object x/CMakeFiles/t.dir/t_generated_a.cu.o\n" A,
                 "a sm_80 r1 f0/0/0 s0 in x/a.cu\n");
}

TEST(other_builds_name_the_source) {
    assert_reads(
        "1>Compiling CUDA source file ..\\a.cu...\n"
        "1>C:\\p>\"C:\\Program Files\\CUDA\\bin\\nvcc.exe\" -x cu -o a.obj \"C:\\my p\\a.cu\"\n" A
        "INFO: From Compiling lib/b.cu.cc:\n" B,
        BOTH(" in C:\\my p\\a.cu", " in lib/b.cu.cc"));
    assert_reads("nvfortran -gpu=ptxinfo a.cuf\n" A "clang++ -Xcuda-ptxas -v -c b.cu -o x.cu.o\n" B,
                 BOTH(" in a.cuf", " in b.cu"));
}

TEST(overlapping_compiles_give_no_source) {
    assert_reads(BUILDING("[ 33%]", "a") BUILDING("[100%]", "b") A B, BOTH("", ""));
    assert_reads("nvcc -Xptxas -v -gencode arch=compute_80,code=sm_80 -gencode "
                 "arch=compute_90,code=sm_90 a.cu\n" A
                 "nvcc -Xptxas -v b.cu\n" MODULE KERNEL("a", "90", 1) B,
                 "a sm_80 r1 f0/0/0 s0 in a.cu\na sm_90 r1 f0/0/0 s0\nb sm_80 r2 f0/0/0 s0\n");
}

TEST(output_that_a_compile_cannot_have_printed_is_not_its) {
    assert_reads("nvcc -Xptxas -v a.cu\n" A B, BOTH(" in a.cu", ""));
    assert_reads("nvcc -Xptxas -v -arch sm_75 x.cu\n" A B, BOTH("", ""));
}

TEST(ninja_keeps_each_steps_output_together) {
    assert_reads(BUILDING("[1/4]", "x") BUILDING("[2/4]", "a") A "[3/4] Generating y\n" B
                                                                 "[4/4] Linking CXX executable t\n",
                 BOTH(" in src/a.cu", "") UNSEEN);
}

TEST(a_log_that_stops_before_ninja_does_is_cut) {
    assert_reads("#8 [4/6] RUN nvcc -Xptxas -v a.cu\n" A "#9 [5/6] COPY a b\n",
                 "a sm_80 r1 f0/0/0 s0 in a.cu\n");
    assert_reads(BUILDING("[1/4]", "a") A, "a sm_80 r1 f0/0/0 s0 in src/a.cu\ngap cut-short\n");
    assert_reads(BUILDING("[1/4]", "a") A "[2/4] Generating y\n",
                 ONLY_A(" in src/a.cu") "gap cut-short\n");
    assert_reads(BUILDING("[1/4]", "a") A "[2/4] Linking CXX static library t.a\n",
                 ONLY_A(" in src/a.cu") "gap cut-short\n");
    // A custom command that leaves its output unchanged can be the last step that runs.
    assert_reads(BUILDING("[1/4]", "a") A "[2/4] Linking CXX executable t\n[3/4] Generating y\n",
                 ONLY_A(" in src/a.cu"));
}

TEST(a_log_that_stops_before_make_does_is_cut) {
    assert_reads(BUILDING("[ 25%]", "a") A "[ 50%] Built target t\n",
                 ONLY_A(" in src/a.cu") "gap cut-short\n");
    assert_reads(BUILDING("[ 50%]", "a") A "[100%] Built target t\n", ONLY_A(" in src/a.cu"));
}

#define ASKED(name) "nvcc -arch=sm_80 -Xptxas -v -c " name ".cu\n"
#define UNASKED(name) "nvcc -arch=sm_80 -c " name ".cu\n"
#define TWICE(name) MODULE KERNEL(name, "80", 1) MODULE KERNEL(name, "90", 1)

static void assert_unseen(const char *log, const char *where) {
    Build build;
    build_init(&build);
    read_into(&build, str(log), &(LogContext){.path = "the.log"});
    assert_int_equal(build.gaps.count, where != NULL);
    VEC_EACH (gap, build.gaps) {
        assert_int_equal(gap->id, FINDING_UNSEEN_SOURCE);
        assert_string_equal(gap->where, where);
    }
    build_free(&build);
}

TEST(a_compile_with_no_figures_is_a_gap) {
    assert_unseen(ASKED("a") A UNASKED("b"), "b.cu");
    assert_unseen(UNASKED("b") ASKED("a") A, "b.cu");
    assert_unseen(ASKED("a") UNASKED("b") A, "b.cu");
    assert_unseen("nvfortran -gpu=ptxinfo a.cuf\n" A UNASKED("b"), "b.cu");
    assert_unseen(ASKED("a") A "nvfortran -c b.cuf\n", "b.cuf");
    assert_unseen("nvcc -dc a.cu\n" UNASKED(
                      "b") "nvcc -Xnvlink -v a.o\nnvlink info    : Function properties for "
                           "'a':\nnvlink info    : used 9 registers, 0 stack, 0 bytes smem\n",
                  "b.cu");
    assert_unseen(ASKED("a") A "nvcc b.cu\n", "b.cu");
    assert_unseen(ASKED("a") A "nvcc -arch=sm_80 -c a.cu -o other.o\n", "a.cu");
    assert_unseen(ASKED("a") KERNEL("a", "80", 1) UNASKED("b"), "b.cu");
    assert_unseen(ASKED("a") A "clang++ --cuda-gpu-arch=sm_80 -c b.cu\n", "b.cu");
    assert_unseen(ASKED("a") A "nvcc -arch=sm_80 -Xptxas -v -dlto -dc b.cu\n", "b.cu");
    assert_unseen(BUILDING("[1/2]", "a") A BUILDING("[2/2]", "b"), "src/b.cu");
    // Under make, the figures may be any job's.
    assert_unseen(ASKED("a") A ASKED("b"), "the.log");
    assert_unseen("nvcc -Xptxas -v -gencode arch=compute_80,code=[sm_80,sm_86] -c a.cu\n" A,
                  "the.log");
    assert_unseen(BUILDING("[ 50%]", "a") BUILDING("[100%]", "b") TWICE("a"), "the.log");
}

TEST(a_compile_is_seen_however_it_is_written) {
    static const char *const commands[] = {
        "nvcc -O3 \\\n\t-arch=sm_80\\\n  \"b.cu\" -c\n",
        "nvcc -M b.cu -o b.d && nvcc -c b.cu\n",
        "nvcc -c x.cpp; nvcc -c b.cu\n",
        "(nvcc -c b.cu)\n",
        "nvcc-12.4 -c b.cu\n",
        "nvcc -run b.cu\n",
        "nvc++ -cuda -c b.cu\n",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        Buf log = {0};
        buf_printf(&log, "%s%s", ASKED("a") A, commands[i]);
        assert_unseen(buf_cstr(&log), "b.cu");
        buf_free(&log);
    }
    assert_unseen("nvcc -Xptxas -v -c a.cu && nvcc -c b.cu\n" A, "b.cu");
    assert_unseen(ASKED("a") A "nvcc -c src/*.cu\n", "src/*.cu");
    assert_unseen(ASKED("a") A "nvcc -x cu -c b.hip\n", "b.hip");
    assert_unseen("  NVCC    a.cu\n" A "Compiling  b.cu  > b.o\n", "the.log");

    assert_unseen("nvcc -c a.cu \\\n  -Xptxas -v\n" A, NULL);
    assert_unseen("[1/1] nvcc -Xptxas -v -c a.cu && nvcc -Xptxas -v -c b.cu\n" A B, NULL);
    assert_unseen("nvcc -Xptxas -v -c a.cu || nvcc -c a.cu\n" A, NULL);
    assert_unseen("if x; then nvcc -Xptxas -v -c a.cu; else nvcc -c b.cu; fi\n" A, NULL);
    assert_unseen("Compiling a.cu\n" ASKED("a") A, NULL);
    assert_reads("nvcc -Xptxas -v \\\n -w a.cu\n" A, ONLY_A(" in a.cu") "gap warnings-off\n");
    assert_reads("NVCC_APPEND_FLAGS='-O3 -w' " ASKED("a") A,
                 ONLY_A(" in a.cu") "gap warnings-off\n");
    // What follows may not be the debug compile's, so its spills count.
    assert_reads("nvcc -Xptxas -v -G -arch=sm_80 a.cu 2>a.txt\n" A, ONLY_A(" in a.cu"));
    assert_reads("[1/1] nvcc -Xptxas -v -G -arch=sm_80 a.cu && " ASKED("b") A B,
                 BOTH(" in a.cu", " in a.cu"));
}

TEST(a_compile_that_owes_no_figures_is_none) {
    assert_unseen(ASKED("a") A ASKED("empty") MODULE, NULL);
    assert_unseen(UNASKED("a") A UNASKED("b") B, NULL); // NVCC_APPEND_FLAGS has asked
    assert_unseen(ASKED("a") A "nvcc -c b.cpp\nnvcc -M c.cu\nnvcc a.o -o a\nclang-tidy -p x a.cu\n",
                  NULL);
    assert_unseen("Run " ASKED("a") ASKED("a") "nvcc $FLAGS -c b.cu\n" A, NULL);
    assert_unseen(BUILDING("[ 50%]", "a") BUILDING("[100%]", "b") ASKED("/p/a") ASKED("/p/b") A B,
                  NULL);
    assert_unseen(BUILDING("[ 50%]", "a") BUILDING("[100%]", "b") TWICE("a") MODULE MODULE, NULL);
    assert_unseen(BUILDING("[1/2]", "a") "[2/2] Linking CUDA device code x.o\n" A, NULL);
    assert_unseen("nvcc -arch=sm_80 -dlto -dc a.cu\nnvcc -arch=sm_80 -Xptxas -v -dlto a.o\n" A,
                  NULL);
}

#define IN_TARGET(target, name)                                                                    \
    "[100%] Building CUDA object CMakeFiles/" target ".dir/" name ".cu.o\n"
#define BUILT(target) "[100%] Built target " target "\n"
#define LINKING(target) "[100%] Linking CUDA device code CMakeFiles/" target ".dir/link.o\n"
#define A_ON_90 MODULE KERNEL("a", "90", 1)
#define T_PRINTS IN_TARGET("t", "a") A BUILT("t")
#define U_IS_SILENT IN_TARGET("u", "b") BUILT("u")

TEST(other_output_makes_up_for_no_silent_compile) {
    assert_unseen(B BUILT("custom") T_PRINTS U_IS_SILENT, "the.log");
    assert_unseen(T_PRINTS U_IS_SILENT B BUILT("custom"), "the.log");
    assert_unseen("[  9%] Generating x.cubin\n" B U_IS_SILENT, "the.log");
    assert_unseen(IN_TARGET("t", "a") A IN_TARGET("u", "b") A_ON_90 BUILT("t") BUILT("u"),
                  "the.log");
    assert_unseen(T_PRINTS IN_TARGET("u", "a") A_ON_90 BUILT("u"), NULL);
    // Under make -j, what follows a device link may be a compile's. And it links no later one.
    assert_unseen(IN_TARGET("u", "b") IN_TARGET("t", "a") LINKING("u") A BUILT("u") BUILT("t"),
                  "the.log");
    assert_unseen(IN_TARGET("t", "a") LINKING("t") A BUILT("t") U_IS_SILENT, "the.log");

    assert_unseen(B BUILT("custom") T_PRINTS B BUILT("other"), NULL);
    assert_unseen(U_IS_SILENT IN_TARGET("t", "a") LINKING("t") A BUILT("t"), NULL); // -dlto
    assert_unseen("[1/3] Compiling Cuda object t.p/a.cu.o\n" A "[2/3] Linking target t\n"
                  "[3/3] Linking target u\n",
                  NULL);
    // Standard error was saved apart.
    assert_unseen(B U_IS_SILENT, NULL);
    assert_unseen(U_IS_SILENT B, NULL);
}

TEST(a_log_that_stops_between_kernels_is_cut) {
#define AB(arch) MODULE KERNEL("a", arch, 1) KERNEL("b", arch, 2)
#define TIME INFO "Compile time = 1.2 ms\n"
    static const struct {
        const char *log;
        bool is_cut;
    } cases[] = {
        {AB("80") MODULE KERNEL("a", "90", 1), true},
        {AB("80") AB("90") MODULE, true},
        {A TIME KERNEL("b", "80", 2), true},
        {T_PRINTS IN_TARGET("u", "b") B, true},
        {AB("80") AB("90"), false},
        {AB("80") AB("90") MODULE MODULE, false},
        {AB("80") MODULE, false},
        {AB("80") AB("90") ASKED("main") MODULE, false},
        {AB("80") A, false},
        {AB("80") MODULE KERNEL("c", "90", 1), false},
        {AB("80") MODULE KERNEL("a", "90", 1) "g++ k.o -o app\n", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Build build;
        build_init(&build);
        const char *read = read_into(&build, str(cases[i].log), &(LogContext){0});
        assert_int_equal(build.gaps.count, cases[i].is_cut);
        assert_int_equal(str_ends(str(read), "gap cut-short\n"), cases[i].is_cut);
        build_free(&build);
    }
}

TEST(quotes_keep_an_option_whole) {
    assert_reads("nvcc -arch=sm_80 -Xptxas -v -DF=\"-O2 -G -w\" -Xcompiler '-g -w' a.cu\n" A,
                 ONLY_A(" in a.cu"));
    assert_reads("sh -c \"nvcc -Xptxas='-v -w' a.cu\"\n" A,
                 ONLY_A(" in a.cu") "gap warnings-off\n");
}

TEST(files_of_one_name_stay_apart) {
#define IN(level, folder, lines)                                                                   \
    "make[" level "]: Entering directory '" folder "'\n" lines "make[" level                       \
    "]: Leaving directory '" folder "'\n"
#define ODD "k.cu(3): warning: odd\n"
    assert_reads(
        ODD IN("1", "/p/x", ASKED("k") ODD A)
            IN("1", "/p/y", IN("2", "/p/y/z", "") ASKED("k") ODD B),
        BOTH(" in /p/x/k.cu", " in /p/y/k.cu") "front-end warning cuda-warning k.cu:3: odd\n"
                                               "front-end warning cuda-warning /p/x/k.cu:3: odd\n"
                                               "front-end warning cuda-warning /p/y/k.cu:3: odd\n");
    assert_reads("cd x && " ASKED("k") ODD A "cd \"y z\"; " ASKED("../w/k") B,
                 BOTH(" in x/k.cu", " in w/k.cu") "front-end warning cuda-warning x/k.cu:3: odd\n");
    // Two makes at once: either may have printed it.
    assert_reads(IN("1", "/p/x", IN("1", "/p/y", ASKED("k") A)), ONLY_A(" in k.cu"));
}

TEST(make_names_its_folder_in_any_language) {
#define AROUND(enter, leave) enter "\n" ASKED("k") A leave "\n" ASKED("k") B
    static const char *const logs[] = {
        AROUND("make[1]: Verzeichnis „/p/x y“ wird betreten",
               "make[1]: Verzeichnis „/p/x y“ wird verlassen"),
        AROUND("make\u00A0: on entre dans le répertoire «\u00A0/p/x y\u00A0»",
               "make\u00A0: on quitte le répertoire «\u00A0/p/x y\u00A0»"),
        AROUND("gmake[2]: 进入目录“/p/x y”", "gmake[2]: 离开目录“/p/x y”"),
        AROUND("make: 進入目錄「/p/x y」", "make: 離開目錄「/p/x y」"),
        AROUND("make[1]: входимо до каталогу «/p/x y»", "make[1]: Залишаю каталог \"/p/x y\""),
        AROUND("make[1]: Entering directory `/p/x y'\nmake[1]: '/p/lib.a' is up to date.\n"
               "make[1]: Warning: File '/p/k.cu' has modification time 2 s in the future",
               "make[1]: Leaving directory `/p/x y'\nmake: Leaving directory '/p'"),
    };
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        assert_reads(logs[i], BOTH(" in /p/x y/k.cu", " in k.cu"));
}

TEST(a_notebook_may_list_output_before_its_command) {
    assert_reads("\"cell_type\": \"code\",\n" A
                 "\"!nvcc -Xptxas -v a.cu\"\n\"cell_type\": \"code\",\n" B,
                 BOTH("", ""));
}

TEST(options_label_the_kernels) {
    assert_reads("nvcc -Xptxas -v -G -dopt on -arch=sm_80 a.cu\n" A,
                 "a sm_80 r1 f0/0/0 s0 in a.cu\n");
    assert_reads("nvcc -Xptxas -v -G -arch=sm_80 a.cu\n" A B, BOTH(" debug in a.cu", ""));
    assert_reads("nvcc -Xptxas -v -G -arch=sm_80 host.cu\n" MODULE A, ONLY_A(""));
    assert_reads("nvcc -Xptxas -v -rdc=true a.cu\n" A "nvcc -Xptxas -v -rdc=true -dlto b.cu\n" B,
                 BOTH(" provisional in a.cu", " in b.cu"));
    assert_reads("nvcc -w -Xptxas -v a.cu\n" A, "a sm_80 r1 f0/0/0 s0 in a.cu\ngap warnings-off\n");
}

TEST(options_that_hide_something_are_gaps) {
    assert_reads("nvcc -Xptxas=-v,-w a.cu\n" A "nvcc -Xptxas -v -Xcompiler=-g,-w b.cu\n" B,
                 BOTH(" in a.cu", " in b.cu") "gap warnings-off\n");
    assert_reads(
        "nvcc -gencode arch=compute_80,code=compute_80 -c x.cu\nnvcc -arch=sm_80 --ptx y.cu\n",
        "gap ptx-only\ngap ptx-only\n");
    assert_reads("nvcc -ptx a.cu\nptxas -v a.ptx\n" A
                 "nvcc -gencode arch=compute_80,code=lto_80 -dc x.cu\nnvcc -arch=compute_80 "
                 "-code=sm_80 y.cu\n",
                 ONLY_A(" in a.cu") UNSEEN UNSEEN);
}

TEST(a_command_gives_its_architecture_to_its_own_warnings) {
    assert_reads("nvcc -arch=sm_75 -c k.cu\n" BOUND("k"),
                 "ptxas warning launch-bounds-ignored of k on sm_75\n");
    assert_reads("nvcc -arch=sm_80 -Xptxas -v -c a.cu\n" A BOUND("k"),
                 "a sm_80 r1 f0/0/0 s0 in a.cu\nptxas warning launch-bounds-ignored of k\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cmake_names_the_source),
        cmocka_unit_test(other_builds_name_the_source),
        cmocka_unit_test(overlapping_compiles_give_no_source),
        cmocka_unit_test(output_that_a_compile_cannot_have_printed_is_not_its),
        cmocka_unit_test(ninja_keeps_each_steps_output_together),
        cmocka_unit_test(a_log_that_stops_before_ninja_does_is_cut),
        cmocka_unit_test(a_log_that_stops_before_make_does_is_cut),
        cmocka_unit_test(a_compile_with_no_figures_is_a_gap),
        cmocka_unit_test(a_compile_is_seen_however_it_is_written),
        cmocka_unit_test(a_compile_that_owes_no_figures_is_none),
        cmocka_unit_test(other_output_makes_up_for_no_silent_compile),
        cmocka_unit_test(a_log_that_stops_between_kernels_is_cut),
        cmocka_unit_test(make_names_its_folder_in_any_language),
        cmocka_unit_test(quotes_keep_an_option_whole),
        cmocka_unit_test(files_of_one_name_stay_apart),
        cmocka_unit_test(a_notebook_may_list_output_before_its_command),
        cmocka_unit_test(options_label_the_kernels),
        cmocka_unit_test(options_that_hide_something_are_gaps),
        cmocka_unit_test(a_command_gives_its_architecture_to_its_own_warnings),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
