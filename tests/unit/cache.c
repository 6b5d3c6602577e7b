#include "cache/includes.h"
#include "cache/module_id.h"
#include "cache/remote.h"
#include "cache/text.h"
#include "unit.h"

static bool flatten_alike(const char *a, const char *b) {
    return hash_equal(text_describe(str(a)).flat, text_describe(str(b)).flat);
}

TEST(flat_text_forgets_places_only) {
    const char *text = "# 0 \"/a/k.cu\"\nint a;\n# 1 \"/a/k.h\" 1\nint b;\n# 3 \"/a/k.cu\" 2\n";
    assert_true(flatten_alike(text, "# 0 \"k.cu\"\n\n  int a;\n# 9 \"k.cu\"\n# 1 \"b/k.h\" 1\n\n"
                                    "int b;\n# 30 \"k.cu\" 2\n"));
    assert_false(flatten_alike(text, "# 0 \"k.cu\"\nint a;\n# 1 \"k.h\" 1 3\nint b;\n"
                                     "# 3 \"k.cu\" 2\n"));
    assert_false(flatten_alike(text, "# 0 \"k.cu\"\nint a;\nint b;\n"));
    assert_false(flatten_alike("#pragma unroll\n2;\n", "#pragma unroll 2;\n"));
    assert_false(flatten_alike("\"a b\"\n", "\"a  b\"\n"));
}

TEST(raw_strings_stay_as_they_are) {
    const char *starts[] = {"R\"x(", "1'0, '\"', \"\\\"R\", u8R\"x(", "\"R\"( R\"x()\"",
                            "R\"(\n)\" R\"x("};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        Arena arena = {0};
        const char *text = arena_printf(&arena, "%s\n a)x\"\nb\n", starts[i]);
        assert_false(flatten_alike(text, arena_printf(&arena, "%s\n  a)x\"\nb\n", starts[i])));
        assert_false(flatten_alike(text, arena_printf(&arena, "%s\n\n a)x\"\nb\n", starts[i])));
        assert_true(flatten_alike(text, arena_printf(&arena, "\n%s\n a)x\"\n\n b\n", starts[i])));
        arena_free(&arena);
    }
}

TEST(text_shows_what_it_depends_on) {
    assert_true(text_describe(str("f(__builtin_LINE());")).needs_places);
    assert_true(text_describe(str("\"Jan  2 2027\"")).has_time);
    assert_true(text_describe(str("\"\\\"11:02:03\\\"\"")).has_time);
    assert_true(text_describe(str("\"Sat Jan  2 11:02:03 2027\"")).has_time);
    assert_false(text_describe(str("\"Copyright 2027\"")).has_time);
    assert_true(text_describe(str("asm(\"a:\\n.incbin \\\"x\\\"\");")).reads_files);
    assert_false(text_describe(str("filter.include(x);")).reads_files);
}

TEST(device_code_keeps_which_variable_is_which) {
    Hash code =
        text_hash_device_code(str("# 4 \"a.h\"\n__cuda_local_var_9_1_x = __T5 - __T7 - __T5;"));
    assert_true(hash_equal(
        code, text_hash_device_code(str("__cuda_local_var_20_3_x = __T8 - __T9 - __T8;"))));
    assert_false(hash_equal(
        code, text_hash_device_code(str("__cuda_local_var_9_1_x = __T5 - __T7 - __T7;"))));
}

static void check_includes(const char *text, size_t names, bool is_unclear) {
    Arena arena = {0};
    Includes includes = {0};
    includes_scan(&includes, &arena, str(text));
    assert_int_equal(includes.angled.count + includes.quoted.count, names);
    assert_int_equal(includes.is_unclear, is_unclear);
    VEC_FREE(includes.angled);
    VEC_FREE(includes.quoted);
    arena_free(&arena);
}

TEST(every_sought_name_is_found_or_unclear) {
    check_includes("\xEF\xBB\xBF#include <a>\r\n /**/ # include_next \"b\"\r\n", 2, false);
    check_includes("#if defined(__has_include) && \\\r\n __has_include ( <a> )\n", 1, false);
    check_includes("#define MY_HAS_INCLUDE(x) __has_include(x)\n#if MY_HAS_INCLUDE(<a>)", 1, false);
    check_includes("#define HAS_A __has_include(<a>)\n", 1, false);
    check_includes("#define HAS_A __has_include(\"a\")\n", 0, true);
    check_includes("#define HAS(x) __has_include(x)\n", 0, true);
    check_includes("#define HAS __has_include\n", 0, true);
    check_includes("#define MY_HAS_INCLUDE(x) __has_include(<x.h>)\n", 0, true);
    check_includes("#if __has_include(NAME)\n", 0, true);
    check_includes("#if 0 /* why\n */ || __has_include(<a>)\n", 1, false);
    check_includes("/* see #3 */ #/**/if 1 /* http://x */ && __has_include(<a>) // <b>\n", 1,
                   false);
    check_includes("f(\"/*\", '\"', R\"(\n/*)\"); // /*\n%:if __has_\\ \ninclude(<a>)\n", 1, false);
    check_includes("#define EMPTY \\\n\n#include <a>\n/*\n#include <b>\n*/", 1, false);
    check_includes("#embed \"a\"\n", 0, true);
}

TEST(a_module_id_is_replaced_with_its_lengths) {
    Arena arena = {0};
    Str from = str("_0123abcd_4_k_cu_4567cdef_99");
    assert_string_equal(module_id_blank(&arena, from), "_00000000_4_k_cu_00000000_0");
    assert_string_equal(module_id_blank(&arena, str("_0123abcd_4_k_cu_main")),
                        "_00000000_4_k_cu_0000");
    assert_null(module_id_blank(&arena, str("_0123abcd_40_k_cu_main")));
    assert_true(module_id_is_random(from));
    assert_false(module_id_is_random(str("_0123abcd_4_k_cu_a_1")));
    Buf out = {0};
    module_id_replace(
        &out,
        str("__nv_static_28__0123abcd_4_k_cu_4567cdef_99__ZN37_INTERNAL"
            "_0123abcd_4_k_cu_4567cdef_9939_GLOBAL__N__0123abcd_4_k_cu_4567cdef_991aE"),
        from, str("_0123abcd_4_k_cu_4567cdef_991"));
    assert_string_equal(
        buf_cstr(&out),
        "__nv_static_29__0123abcd_4_k_cu_4567cdef_991__ZN38_INTERNAL"
        "_0123abcd_4_k_cu_4567cdef_99140_GLOBAL__N__0123abcd_4_k_cu_4567cdef_9911aE");
    buf_free(&out);
    arena_free(&arena);
}

TEST(urls_are_read_whole_or_refused) {
    Arena arena = {0};
    Remote remote;
    Error error;
    assert_true(remote_parse(&remote, &arena, "redis://me:a%2Fb@c:@[::1]:7000/3\r\n", &error));
    assert_string_equal(remote.user, "me");
    assert_string_equal(remote.password, "a/b@c:");
    assert_string_equal(remote.host, "::1");
    assert_string_equal(remote.database, "3");
    assert_int_equal(remote.port, 7000);
    assert_true(remote_parse(&remote, &arena, "redis://localhost\n", &error));
    assert_string_equal(remote.host, "localhost");
    assert_int_equal(remote.port, 6379);
    const char *wrong[] = {"localhost",           "rediss://localhost",  "redis://",
                           "redis://localhost:0", "redis://localhost:x", "redis://localhost/a"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(remote_parse(&remote, &arena, wrong[i], &error));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_text_forgets_places_only),
        cmocka_unit_test(raw_strings_stay_as_they_are),
        cmocka_unit_test(text_shows_what_it_depends_on),
        cmocka_unit_test(device_code_keeps_which_variable_is_which),
        cmocka_unit_test(every_sought_name_is_found_or_unclear),
        cmocka_unit_test(a_module_id_is_replaced_with_its_lengths),
        cmocka_unit_test(urls_are_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
