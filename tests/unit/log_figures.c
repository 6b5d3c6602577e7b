// Each producer's figures, and how they are put together.
#include "log_text.h"
#include "unit.h"

#define LINK(name, fields, target)                                                                 \
    "nvlink info    : Function properties for '" name "':" target "\n"                             \
    "nvlink info    : used " fields ", 364 bytes cmem[0], 0 bytes lmem" target "\n"
#define TIME INFO "Compile time = 2.206 ms\n"

TEST(fields_come_in_any_order) {
    assert_reads(ENTRY("k", "90a") FRAME("k", 624, 832, 856) INFO
                 "Used 12 registers, used 1 barriers, 624 bytes cumulative stack size, "
                 "360 bytes cmem[0], 2 textures, 4096 bytes smem\n" TIME,
                 "k sm_90a r12 f624/832/856 s4096\n");
}

TEST(old_toolkits_print_sums_and_no_frames) {
    assert_reads(ENTRY("k", "10") INFO "Used 18 registers, 6440+0 bytes lmem, 4+16 bytes smem\n",
                 "k sm_10 r18 f?/?/? s20\n");
    assert_reads(ENTRY("k", "20") USED(4), "k sm_20 r4 f?/?/? s0\n");
    assert_reads(INFO "Compiling entry function 'k'\n" USED(4), "k unknown r4 f?/?/? s0\n");
}

TEST(cuda_4_lists_callees_before_the_registers) {
    assert_reads(ENTRY("k", "20") FRAME("k", 8, 0, 0) FRAME("f", 4, 4, 4) USED(27),
                 "k sm_20 r27 f8/0/0 s0 calls f:8\n");
    assert_reads(FRAME("k", 8, 0, 0) FRAME("f", 0, 0, 0) USED(27),
                 "k unknown r? f8/0/0 s? function\ngap unreadable-line\n");
    assert_reads(FRAME("k", 8, 0, 0) USED(27), "k unknown r27 f8/0/0 s0\n");
}

TEST(other_prefixes) {
    assert_reads(
        "ptxas : info : Compiling entry function 'k' for 'sm_30'\n"
        "ptxas : info : Function properties for k\n"
        "ptxas         .     8 bytes stack frame, 4 bytes spill stores, 2 bytes spill loads\n"
        "ptxas-blackwell info    : Used 9 registers\n",
        "k sm_30 r9 f8/4/2 s0\n");
}

TEST(names_of_every_kind) {
    assert_reads(KERNEL("void f<int, 4>(int*, float)", "60", 9) KERNEL("m_k$1_", "60", 7),
                 "void f<int, 4>(int*, float) sm_60 r9 f0/0/0 s0\nm_k$1_ sm_60 r7 f0/0/0 s0\n");
}

TEST(one_name_can_recur_with_other_figures) {
    assert_reads(KERNEL("k", "80", 9) KERNEL("k", "80", 7) KERNEL("k", "80", 9),
                 "k sm_80 r9 f0/0/0 s0 x2\nk sm_80 r7 f0/0/0 s0\n");
}

TEST(a_callee_keeps_its_own_spills) {
    assert_reads(MODULE ENTRY("k", "80") FRAME("k", 24, 20, 24) USED(63)
                     TIME FRAME("f", 8, 100, 200) KERNEL("m", "80", 8) TIME,
                 "k sm_80 r63 f24/20/24 s0 calls f:300\nm sm_80 r8 f0/0/0 s0\n");
}

TEST(a_function_compiled_alone_has_no_caller) {
    assert_reads(
        MODULE FRAME("f", 8, 8, 8) KERNEL("k", "80", 9) FRAME("g", 4, 4, 4),
        "f sm_80 r? f8/8/8 s? function\nk sm_80 r9 f0/0/0 s0\ng sm_80 r? f4/4/4 s? function\n");
    assert_reads(MODULE KERNEL("k", "80", 9) TIME FRAME("f", 8, 8, 8) TIME,
                 "k sm_80 r9 f0/0/0 s0\nf sm_80 r? f8/8/8 s? function\n");
}

TEST(a_link_replaces_figures_and_keeps_spills) {
    assert_reads(MODULE ENTRY("k", "80") FRAME("k", 8, 4, 4) USED(24)
                     LINK("k", "198 registers, 280 stack, 256 bytes smem", ""),
                 "k sm_80 r198 f8/4/4 s256 linked\n");
}

TEST(a_link_names_each_of_several_targets) {
    assert_reads(MODULE KERNEL("k", "80", 24) MODULE KERNEL("k", "90", 24)
                     LINK("k", "190 registers, 0 stack, 1280 bytes smem", " (target: sm_90)")
                         LINK("k", "198 registers, 0 stack, 256 bytes smem", " (target: sm_80)"),
                 "k sm_80 r198 f0/0/0 s256 linked\nk sm_90 r190 f0/0/0 s256 linked\n");
}

TEST(nvlink_counts_reserved_shared_memory_on_sm_90_alone) {
    assert_reads(MODULE KERNEL("k", "90a", 24) MODULE KERNEL("k", "120", 24)
                     LINK("k", "24 registers, 0 stack, 3072 bytes smem", " (target: sm_90a)")
                         LINK("k", "24 registers, 0 stack, 2048 bytes smem", " (target: sm_120)"),
                 "k sm_90a r24 f0/0/0 s2048 linked\nk sm_120 r24 f0/0/0 s2048 linked\n");
    assert_reads("arch = sm_120\nFunction k:\nREG:9 STACK:0 SHARED:3072 LOCAL:0 CONSTANT[0]:904\n",
                 "k sm_120 r9 f0/?/? s2048\n");
}

TEST(a_link_alone_gives_no_spills) {
    assert_reads("nvcc -rdc=true --resource-usage -arch=sm_90 a.cu b.cu\n" LINK(
                     "k", "187 registers, 16 stack, 1280 bytes smem", ""),
                 "k sm_90 r187 f16/?/? s256 linked\n");
}

TEST(with_no_architecture_linked_shared_memory_may_be_unknown) {
    assert_reads(LINK("k", "9 registers, 0 stack, 2048 bytes smem", ""),
                 "k unknown r9 f0/?/? s2048 linked\n");
    assert_reads("nvlink info    : Function properties for 'k':\n"
                 "nvlink info    : used 9 registers, 0 stack, 2048 bytes smem, 536 bytes cmem[0]\n",
                 "k unknown r9 f0/?/? s? linked\n");
}

TEST(compiles_and_links_can_repeat) {
#define LINKED(registers) LINK("k", #registers " registers, 0 stack, 0 bytes smem", "")
    assert_reads(KERNEL("k", "80", 24) LINKED(198) KERNEL("k", "80", 24) LINKED(198) LINKED(64),
                 "k sm_80 r198 f0/0/0 s0 linked x2\nk sm_80 r64 f0/0/0 s0 linked\n");
}

TEST(a_link_leaves_another_programs_kernel_alone) {
    assert_reads("nvcc -Xptxas -v a.cu\n" MODULE KERNEL(
                     "k", "80", 30) "nvcc -Xptxas -v -dc b.cu\n" MODULE KERNEL("k", "80", 24)
                     LINK("k", "198 registers, 0 stack, 0 bytes smem", ""),
                 "k sm_80 r30 f0/0/0 s0 in a.cu\nk sm_80 r198 f0/0/0 s0 linked in b.cu\n");
}

TEST(the_device_runtimes_kernels_are_not_the_builds) {
    assert_reads(LINK("__nv_static_5__ab_cuda_device_runtime_cu_1_memset",
                      "9 registers, 0 stack, 0 bytes smem", ""),
                 "");
}

TEST(a_stack_that_recursion_adds_to_is_unknown) {
#define STACK(bytes)                                                                               \
    ENTRY("k", "80")                                                                               \
    FRAME("k", 32, 0, 0) INFO "Used 9 registers, " #bytes " bytes cumulative stack size\n"
    static const struct {
        const char *log;
        bool known;
    } cases[] = {
        {MODULE STACK(32) FRAME("f", 0, 0, 0), true},
        {MODULE STACK(88) FRAME("f", 56, 0, 0), true},
        {MODULE STACK(32) FRAME("f", 56, 0, 0), false},
        {"ptxas warning : Stack size for entry function 'k' cannot be statically "
         "determined\n" MODULE STACK(32),
         false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Build build;
        build_init(&build);
        read_into(&build, str(cases[i].log), &(LogContext){0});
        assert_int_equal(metric_known(&build.kernels.items[0].metrics, METRIC_CUMULATIVE_STACK),
                         cases[i].known);
        build_free(&build);
    }
}

TEST(a_link_completes_only_the_sources_that_it_read) {
    Build build;
    Map sources = {0};
    build_init(&build);
    map_put(&sources, str("b.cu"));
    read_into(&build, str(KERNEL("k", "80", 24)),
              &(LogContext){.source = "a.cu", .flags = KERNEL_PROVISIONAL});
    read_into(&build, str(KERNEL("k", "80", 24)),
              &(LogContext){.source = "b.cu", .flags = KERNEL_PROVISIONAL});
    assert_string_equal(
        read_into(&build, str(LINKED(64)), &(LogContext){.linked_sources = &sources}),
        "k sm_80 r24 f0/0/0 s0 provisional in a.cu\nk sm_80 r64 f0/0/0 s0 linked in b.cu\n");
    map_free(&sources);
    build_free(&build);
}

TEST(a_links_barriers_stand_only_where_ptxas_saw_one) {
#define OWN(count) INFO "Used 9 registers, used " #count " barriers\n"
#define FINAL(count) LINK("k", "9 registers, used " #count " barriers, 0 stack, 0 bytes smem", "")
#define BARRIERS(own, linked) ENTRY("k", "80") FRAME("k", 0, 0, 0) OWN(own) FINAL(linked)
    static const struct {
        const char *log;
        int64_t barriers; // -1 if unknown
    } cases[] = {{BARRIERS(0, 0), 0}, {BARRIERS(1, 2), 2}, {BARRIERS(0, 36), -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Build build;
        build_init(&build);
        read_into(&build, str(cases[i].log), &(LogContext){0});
        const Metrics *read = &build.kernels.items[0].metrics;
        assert_int_equal(metric_known(read, METRIC_BARRIERS) ? read->value[METRIC_BARRIERS] : -1,
                         cases[i].barriers);
        build_free(&build);
    }
}

TEST(a_jit_linker_names_no_tool) {
    assert_reads(
        KERNEL("k", "70", 28) "info    : 0 bytes gmem\ninfo    : Function properties for 'k':\n"
                              "info    : used 40 registers, 0 stack, 0 bytes smem, 412 bytes "
                              "cmem[0], 0 bytes lmem\n",
        "k sm_70 r40 f0/0/0 s0 linked\n");
}

TEST(a_resource_dump) {
#define DUMPED "REG:9 STACK:0 SHARED:8 LOCAL:0 CONSTANT[0]:360 TEXTURE:0 SURFACE:0 SAMPLER:0"
    assert_reads("-- > Function k:\n-- > " DUMPED "\n", "k unknown r9 f0/?/? s8\n");
    assert_reads("{'text': 'Common:\\n Function k:\\n  " DUMPED "', 'n': 1}\n",
                 "k unknown r9 f0/?/? s8\n");
    assert_reads(DUMPED "\n", "gap unreadable-line\n");
    assert_reads("Fatbin elf code:\n================\narch = sm_90\nidentifier = k.cu\n\n"
                 "Resource usage:\n Common:\n  GLOBAL:275\n"
                 " Function f:\n  REG:0 STACK:0 SHARED:0 LOCAL:0 TEXTURE:0 SURFACE:0 SAMPLER:0\n"
                 " Function k:\n  REG:187 STACK:40 SHARED:1280 LOCAL:0 CONSTANT[0]:540 TEXTURE:0 "
                 "SURFACE:0 SAMPLER:0\n"
                 " Function r:\n  REG:24 STACK:UNKNOWN SHARED:0 LOCAL:0 CONSTANT[0]:536 TEXTURE:0 "
                 "SURFACE:0 SAMPLER:0\n",
                 "k sm_90 r187 f40/?/? s256 in k.cu\nr sm_90 r24 f?/?/? s0 in k.cu\n");
}

TEST(a_compressed_image_may_not_count_the_reserved_memory) {
#define IMAGE(arch, mark, name, shared)                                                            \
    "Fatbin elf code:\narch = sm_" arch "\n" mark " Function " name                                \
    ":\n  REG:9 STACK:0 SHARED:" shared " LOCAL:0 CONSTANT[0]:536 SAMPLER:0\n"
    assert_reads(IMAGE("90", "compressed\n", "a", "2048") IMAGE("90", "", "b", "2048")
                     IMAGE("90", "compressed\n", "c", "256")
                         IMAGE("80", "compressed\n", "d", "2048"),
                 "a sm_90 r9 f0/?/? s?\nb sm_90 r9 f0/?/? s1024\nc sm_90 r9 f0/?/? s256\nd sm_80 "
                 "r9 f0/?/? s2048\n");
}

TEST(mixed_lines_keep_only_what_is_certain) {
    assert_reads(ENTRY("a", "80") ENTRY("b", "80") FRAME("b", 8, 4, 4) FRAME("a", 0, 0, 0) USED(10)
                     USED(20),
                 "a sm_80 r? f0/0/0 s0 uncertain\nb sm_80 r? f8/4/4 s0 uncertain\n");
    assert_reads(ENTRY("a", "80") ENTRY("b", "80") FRAME("b", 8, 4, 4) USED(20) FRAME("a", 0, 0, 0)
                     USED(10),
                 "a sm_80 r10 f0/0/0 s0\nb sm_80 r20 f8/4/4 s0\n");
}

TEST(a_cut_is_reported) {
    assert_reads(ENTRY("k", "80") FRAME("k", 8, 4, 4), "k sm_80 r? f8/4/4 s?\ngap cut-short\n");
    assert_reads(ENTRY("k", "80") FRAME("k", 0, 0, 0) INFO "Used 12 registers, 40",
                 "k sm_80 r? f0/0/0 s?\ngap cut-short\n");
    assert_reads(KERNEL("k", "80", 9) "ptxas in", "k sm_80 r9 f0/0/0 s0\ngap cut-short\n");
    assert_reads(KERNEL("k", "80", 9) "[output clipped, log limit 2MiB reached]\n",
                 "k sm_80 r9 f0/0/0 s0\ngap cut-short\n");
}

TEST(no_spill_vanishes) {
    assert_reads(ENTRY("k", "80") USED(9), "k sm_80 r9 f?/?/? s0\ngap unreadable-line\n");
    assert_reads(KERNEL("k", "80", 9) "k2: 68 bytes spill stores\n",
                 "k sm_80 r9 f0/0/0 s0\ngap unreadable-line\n");
    assert_reads(ENTRY("k", "80") FRAME("k", 0, 0, 0) INFO
                 "Used 9 registers, 96 bytes spill stores\n" TIME,
                 "k sm_80 r? f0/0/0 s?\ngap cut-short\ngap unreadable-line\n");
    assert_reads(ENTRY("k", "80") FRAME("k", 0, 99999999999999999999, 0) USED(9),
                 "k sm_80 r9 f?/?/? s0\ngap unreadable-line\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_come_in_any_order),
        cmocka_unit_test(old_toolkits_print_sums_and_no_frames),
        cmocka_unit_test(cuda_4_lists_callees_before_the_registers),
        cmocka_unit_test(other_prefixes),
        cmocka_unit_test(names_of_every_kind),
        cmocka_unit_test(one_name_can_recur_with_other_figures),
        cmocka_unit_test(a_callee_keeps_its_own_spills),
        cmocka_unit_test(a_function_compiled_alone_has_no_caller),
        cmocka_unit_test(a_link_replaces_figures_and_keeps_spills),
        cmocka_unit_test(a_link_names_each_of_several_targets),
        cmocka_unit_test(nvlink_counts_reserved_shared_memory_on_sm_90_alone),
        cmocka_unit_test(a_link_alone_gives_no_spills),
        cmocka_unit_test(with_no_architecture_linked_shared_memory_may_be_unknown),
        cmocka_unit_test(compiles_and_links_can_repeat),
        cmocka_unit_test(a_link_leaves_another_programs_kernel_alone),
        cmocka_unit_test(the_device_runtimes_kernels_are_not_the_builds),
        cmocka_unit_test(a_stack_that_recursion_adds_to_is_unknown),
        cmocka_unit_test(a_link_completes_only_the_sources_that_it_read),
        cmocka_unit_test(a_links_barriers_stand_only_where_ptxas_saw_one),
        cmocka_unit_test(a_jit_linker_names_no_tool),
        cmocka_unit_test(a_resource_dump),
        cmocka_unit_test(a_compressed_image_may_not_count_the_reserved_memory),
        cmocka_unit_test(mixed_lines_keep_only_what_is_certain),
        cmocka_unit_test(a_cut_is_reported),
        cmocka_unit_test(no_spill_vanishes),

    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
