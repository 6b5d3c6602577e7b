#include "cache/includes.h"

#include "base/buf.h"
#include "base/words.h"
#include "cache/text.h"

#include <strings.h>

// Libraries wrap __has_include in macros such as _CCCL_HAS_INCLUDE, which are taken for it.
#define TEST "has_include"

static Str take_name(Str *text) {
    *text = str_trim(*text);
    size_t size = 0;
    while (size < text->len && is_word_byte(text->ptr[size]))
        size++;
    Str name = str_head(*text, size);
    *text = str_skip(*text, size);
    return name;
}

static bool is_test(Str name) {
    for (; name.len >= strlen(TEST); name = str_skip(name, 1))
        if (strncasecmp(name.ptr, TEST, strlen(TEST)) == 0)
            return true;
    return false;
}

// False unless `text` starts with <NAME> or "NAME".
static bool add_header(Includes *includes, Arena *arena, Str text) {
    bool is_quoted = str_eat(&text, "\"");
    size_t end = str_find(text, is_quoted ? "\"" : ">");
    if (end == STR_NOT_FOUND || !(is_quoted || str_starts(text, "<")))
        return false;
    Str name = str_skip(str_head(text, end), !is_quoted);
    Strings *names = is_quoted ? &includes->quoted : &includes->angled;
    VEC_PUSH(*names, arena_copy(arena, name.ptr, name.len));
    return true;
}

// `macro` and `parameters` are those of the #define that `text` is the body of, if it is one.
static void scan_tests(Includes *includes, Arena *arena, Str text, Str macro, Str parameters) {
    for (Str before = {0}; text.len;) {
        Str name = take_name(&text);
        if (!name.len) {
            text = str_skip(text, 1);
            continue;
        }
        Str rest = str_trim(text);
        bool is_asked_for = str_is(before, "defined");
        before = name;
        if (!is_test(name) || is_asked_for)
            continue;
        bool is_call = str_eat(&rest, "(");
        rest = str_trim(rest);
        bool is_clear;
        if (!is_call) // another name for it
            is_clear = !macro.len || is_test(macro);
        else if (parameters.len) // a wrapper, which must hand on its argument as it is
            is_clear = is_test(macro) && parameters.len <= rest.len &&
                       str_equal(str_head(rest, parameters.len), parameters);
        else // a quoted name is sought beside the file that uses the macro
            is_clear = !(macro.len && str_starts(rest, "\"")) && add_header(includes, arena, rest);
        includes->is_unclear |= !is_clear;
    }
}

static void scan_directive(Includes *includes, Arena *arena, Str text) {
    Str directive = take_name(&text);
    if (word_in(directive, "include include_next import")) {
        includes->has_computed |= !add_header(includes, arena, str_trim(text));
    } else if (word_in(directive, "if elif")) {
        scan_tests(includes, arena, text, (Str){0}, (Str){0});
    } else if (str_is(directive, "define")) {
        Str macro = take_name(&text);
        // With their closing parenthesis.
        Str parameters = str_eat(&text, "(") ? str_head(text, str_find(text, ")") + 1) : (Str){0};
        scan_tests(includes, arena, str_skip(text, parameters.len), macro, parameters);
    }
    includes->is_unclear |= str_is(directive, "embed");
}

// Directives in skipped branches count too: a name too many costs only a look.
void includes_scan(Includes *includes, Arena *arena, Str source) {
    Buf plain = {0};
    text_without_comments(&plain, source);
    Str text = buf_str(&plain);
    for (Str line; str_next(&text, "\n", &line);) {
        line = str_trim(str_without_bom(line));
        if (str_eat(&line, "#") || str_eat(&line, "%:"))
            scan_directive(includes, arena, line);
    }
    buf_free(&plain);
}
