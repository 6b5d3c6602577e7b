#include "cache/text.h"

#include "base/map.h"
#include "base/words.h"

#include <ctype.h>

enum {
    RAW_DELIMITER_MAX = 16
};

typedef struct {
    Map paths;     // to their flat names
    Map namesakes; // how many paths end in each name
    Arena arena;
} Names;

// Files of one name stay apart, as "0/a.h" and "1/a.h".
static const char *flat_name(Names *names, Str path) {
    MapEntry *entry = map_put(&names->paths, path);
    if (!entry->pointer) {
        const char *slash = memrchr(path.ptr, '/', path.len);
        Str name = str_skip(path, slash ? (size_t)(slash - path.ptr) + 1 : 0);
        entry->pointer = arena_printf(&names->arena, "%zu/%.*s",
                                      map_put(&names->namesakes, name)->number++, STR_ARG(name));
    }
    return entry->pointer;
}

// A line marker is `# LINE "PATH" FLAGS`.
static bool parse_marker(Str line, Str *path, Str *flags) {
    int64_t number;
    if (!str_eat(&line, "# ") || !str_eat_number(&line, &number) || !str_eat(&line, " \""))
        return false;
    const char *end = memrchr(line.ptr, '"', line.len);
    *path = str_head(line, end ? (size_t)(end - line.ptr) : 0);
    *flags = str_skip(line, path->len + 1);
    return end != NULL;
}

// `text` starts at a raw string's quote.
static size_t raw_string_size(Str text) {
    char closing[RAW_DELIMITER_MAX + sizeof ")\""] = ")";
    size_t open = str_find(str_head(text, RAW_DELIMITER_MAX + strlen("\"(")), "(");
    if (open == STR_NOT_FOUND)
        return 1;
    memcpy(closing + 1, text.ptr + 1, open - 1);
    closing[open] = '"';
    size_t end = str_find(str_skip(text, open), closing);
    return end == STR_NOT_FOUND ? text.len : open + end + strlen(closing);
}

// Of a string, a character, a name or a number; anything else counts one byte at a time.
static size_t token_size(Str text) {
    char first = *text.ptr;
    size_t at = 1;
    if (first == '"' || first == '\'') {
        while (at < text.len && text.ptr[at] != first && text.ptr[at] != '\n')
            at += text.ptr[at] == '\\' ? 2 : 1;
        return at + (at < text.len && text.ptr[at] == first);
    }
    // An apostrophe in a number separates its digits.
    while (is_word_byte(first) && at < text.len &&
           (is_word_byte(text.ptr[at]) || (isdigit((unsigned char)first) && text.ptr[at] == '\'')))
        at++;
    bool is_raw =
        str_starts(str_skip(text, at), "\"") && word_in(str_head(text, at), "R LR uR UR u8R");
    return at + (is_raw ? raw_string_size(str_skip(text, at)) : 0);
}

static size_t comment_size(Str text) {
    bool is_block = str_starts(text, "/*");
    if (!is_block && !str_starts(text, "//"))
        return 0;
    size_t end = str_find(str_skip(text, 2), is_block ? "*/" : "\n");
    return end == STR_NOT_FOUND ? text.len : end + (is_block ? strlen("/**/") : strlen("//"));
}

void text_without_comments(Buf *out, Str source) {
    Buf joined = {0};
    for (Str line; str_next(&source, "\n", &line);) {
        // The compilers let blanks follow the backslash.
        bool goes_on = str_ends(str_trim(line), "\\");
        while (goes_on && line.ptr[--line.len] != '\\')
            continue;
        buf_add(&joined, line);
        buf_text(&joined, goes_on ? "" : "\n");
    }
    for (Str rest = buf_str(&joined); rest.len;) {
        size_t comment = comment_size(rest);
        size_t size = comment ? comment : token_size(rest);
        buf_add(out, comment ? str(" ") : str_head(rest, size));
        rest = str_skip(rest, size);
    }
    buf_free(&joined);
}

// A line goes on to the end of any raw string, in which blank lines and indentation matter.
static size_t line_size(Str text) {
    const char *end = memchr(text.ptr, '\n', text.len);
    size_t size = end ? (size_t)(end - text.ptr) : text.len;
    if (!memchr(text.ptr, '"', size) || !str_contains(str_head(text, size), "R\""))
        return size;
    for (size = 0; size < text.len && text.ptr[size] != '\n';)
        size += token_size(str_skip(text, size));
    return size;
}

// What is included by what, and which files are the system's, decide warnings and so are kept.
void text_flatten(Buf *flat, Str preprocessed) {
    Names names = {0};
    Buf marker = {0};
    for (Str rest = preprocessed; rest.len;) {
        Str line = str_head(rest, line_size(rest));
        rest = str_skip(rest, line.len + 1);
        Str path;
        Str flags;
        if (parse_marker(line, &path, &flags)) {
            bool is_first = !marker.len;
            marker.len = 0;
            buf_text(&marker, "# 1 \"");
            buf_text(&marker, str_starts(path, "<") ? "<command-line>" : flat_name(&names, path));
            buf_char(&marker, '"');
            Str system = flags;
            if (str_eat(&system, " 1") || str_eat(&system, " 2") || is_first)
                buf_printf(flat, "%.*s%.*s\n", STR_ARG(buf_str(&marker)), STR_ARG(flags));
            buf_add(&marker, system);
            buf_char(&marker, '\n');
            continue;
        }
        while (line.len && *line.ptr == ' ')
            line = str_skip(line, 1);
        if (line.len) {
            buf_add(flat, buf_str(&marker));
            buf_add(flat, line);
            buf_char(flat, '\n');
        }
    }
    buf_free(&marker);
    map_free(&names.paths);
    map_free(&names.namesakes);
    arena_free(&names.arena);
}

// Whether `text` ends like `shape`, in which 9 is a digit, A a letter and ? anything.
static bool ends_like(Str text, const char *shape) {
    size_t size = strlen(shape);
    if (text.len < size)
        return false;
    for (size_t i = size; i-- > 0;) {
        unsigned char c = (unsigned char)text.ptr[text.len - size + i];
        if (shape[i] == '9'   ? !isdigit(c)
            : shape[i] == 'A' ? !isalpha(c)
                              : shape[i] != '?' && (unsigned char)shape[i] != c)
            return false;
    }
    return true;
}

// The macros may be pasted together or made into strings, so it is their values that are sought.
static bool ends_in_time(Str text) {
    while (str_ends(text, "\\"))
        text.len--;
    return ends_like(text, "99:99:99") || ends_like(text, "99:99:99 9999") ||
           ends_like(text, "AAA ?9 9999");
}

static bool has_time(Str all) {
    const char *end = all.ptr + all.len;
    for (const char *at = all.ptr; (at = memchr(at, '"', (size_t)(end - at))); at++)
        if (ends_in_time((Str){all.ptr, (size_t)(at - all.ptr)}))
            return true;
    return false;
}

static bool asks_for_places(Str all) {
    static const char start[] = "__builtin_";
    for (size_t at; (at = str_find(all, start)) != STR_NOT_FOUND;) {
        all = str_skip(all, at + strlen(start));
        if (word_in(str_head(all, 4), "LINE FILE COLU sour"))
            return true;
    }
    return false;
}

// A header named "x.include" is no directive.
static bool has_directive(Str all, const char *directive) {
    for (size_t at; (at = str_find(all, directive)) != STR_NOT_FOUND;) {
        bool follows_name =
            at && is_word_byte(all.ptr[at - 1]) && !(at > 1 && all.ptr[at - 2] == '\\');
        if (!follows_name)
            return true;
        all = str_skip(all, at + 1);
    }
    return false;
}

Text text_describe(Str preprocessed) {
    Buf flat = {0};
    buf_reserve(&flat, preprocessed.len);
    text_flatten(&flat, preprocessed);
    Text text = {.exact = hash_of(preprocessed),
                 .needs_places = asks_for_places(preprocessed),
                 .names_types = str_contains(preprocessed, "__PRETTY_FUNCTION__"),
                 .has_time = has_time(preprocessed),
                 .reads_files = has_directive(preprocessed, ".incbin") ||
                                has_directive(preprocessed, ".include")};
    text.flat = hash_take(&flat);
    return text;
}

// The front end names a local variable by its line and column, and a temporary by a count. Each
// such name becomes the order of its first use.
static void add_renumbered(Buf *out, Map *names, Str line) {
    for (size_t at; (at = str_find(line, "__")) != STR_NOT_FOUND;) {
        Str name = str_skip(line, at);
        Str rest = name;
        int64_t number;
        bool is_made_up = str_eat(&rest, "__cuda_local_var_")
                              ? str_eat_number(&rest, &number) && str_eat(&rest, "_") &&
                                    str_eat_number(&rest, &number)
                              : str_eat(&rest, "__T") && str_eat_number(&rest, &number);
        buf_add(out, str_head(line, at + 1));
        line = is_made_up ? rest : str_skip(name, 1);
        if (!is_made_up)
            continue;
        MapEntry *entry = map_put(names, str_head(name, name.len - rest.len));
        entry->number = entry->number ? entry->number : names->count;
        buf_char(out, '@');
        buf_number(out, (int64_t)entry->number);
    }
    buf_add(out, line);
    buf_char(out, '\n');
}

Hash text_hash_device_code(Str code) {
    Buf out = {0};
    Map names = {0};
    Str path;
    Str flags;
    for (Str line; str_next(&code, "\n", &line);)
        if (line.len && !parse_marker(line, &path, &flags))
            add_renumbered(&out, &names, line);
    map_free(&names);
    return hash_take(&out);
}
