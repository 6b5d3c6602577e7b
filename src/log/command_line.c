#include "log/command_line.h"

#include "base/path.h"
#include "base/words.h"
#include "log/folder.h"
#include "log/scan.h"

enum {
    OPTIONS_FILE_MAX = 4 << 20,
    OPTIONS_FILES_MAX = 16, // for one command
};

typedef struct {
    CommandLine *line;
    const Cursor *cursor;
    size_t files_read;
    bool has_option, has_language;
} Parser;

static bool is_compiler(CommandLine *line, Str word) {
    Str name = base_name(word);
    str_eat(&name, "!"); // in a notebook
    line->compiler = word;
    if (str_eat(&name, "clang")) // but not clang-tidy
        return !is_letter(byte_at(name, str_starts(name, "-")));
    if (!strchr("Nnp", byte_at(name, 0)))
        return false;
    line->is_nvcc = word_in(name, "nvcc nvcc.exe NVCC.EXE nvcc_wrapper") ||
                    (str_starts(name, "nvcc-") && is_digit(last_byte(name)));
    return line->is_nvcc || word_in(name, "nvfortran nvc++ pgf90 pgfortran pgc++ pgcc");
}

// Leaves in `text` what follows the compiler. The whole command may be in a shell's quotes.
static bool find_compiler(CommandLine *line, Str *text) {
    for (Str word; str_next(text, " \t\"'(", &word);)
        if (is_compiler(line, word))
            return true;
    return false;
}

bool command_line_may_be(Str text) {
    return find_compiler(&(CommandLine){0}, &text);
}

static void read_words(Parser *parser, Str *text, Quoting quoting);

// Follows each "cd FOLDER" before the compiler, and reads the options in its variables.
static void read_setting(Parser *parser, Str text) {
    CommandLine *line = parser->line;
    const Build *build = parser->cursor->build;
    Buf spare = {0};
    for (Str word; words_next(&text, QUOTING_SHELL, &spare, &word);) {
        if (str_eat(&word, "NVCC_APPEND_FLAGS=") || str_eat(&word, "NVCC_PREPEND_FLAGS="))
            read_words(parser, &word, QUOTING_NVCC);
        if (!word_in(word, "cd (cd") || !words_next(&text, QUOTING_SHELL, &spare, &word))
            continue;
        if (word_in(word, "/d /D"))
            words_next(&text, QUOTING_SHELL, &spare, &word);
        word.len -= last_byte(word) == ';';
        line->folder = folder_join(build, line->folder, word);
    }
    buf_free(&spare);
}

static void add_file(const Parser *parser, Str word) {
    CommandLine *line = parser->line;
    Str ending = str_skip(word, find_last_byte(word, '.'));
    line->is_template |= str_starts(word, "$");
    line->has_pattern |= find_byte(word, '*') != STR_NOT_FOUND;
    line->is_redirected |= find_byte(word, '>') != STR_NOT_FOUND && !str_is(word, "2>&1");
    if (!ending.len ||
        !word_in(ending, ".cu .cuf .CUF .cpp .cc .cxx .c++ .c .C .cuh .hip .f90 .F90 .ptx"))
        return;
    line->is_template |= find_byte(word, '$') != STR_NOT_FOUND;
    line->cuda_sources += word_in(ending, ".cu .ptx");
    line->is_fortran |= str_is(ending, ".cuf");
    const char *folder = line->sources.count ? NULL : line->folder;
    VEC_PUSH(line->sources, folder_join(parser->cursor->build, folder, word));
}

// The log may be read where the build ran, or have been stored beside the file.
static bool load_options(const Parser *parser, Str name, Buf *text) {
    const Build *build = parser->cursor->build;
    const char *log = parser->cursor->path;
    const char *beside = build_printf(build, "%.*s.", (int)(path_base(log) - log), log);
    const char *folder = parser->line->folder;
    const char *paths[] = {folder_join(build, folder ? folder : beside, name),
                           folder_join(build, folder, name)};
    Error ignored;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_is_regular(paths[i]))
            return file_read(paths[i], OPTIONS_FILE_MAX, text, &ignored);
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): OPTIONS_FILES_MAX bounds it
static void read_options_files(Parser *parser, Str names) {
    static const char *const only_paths[] = {"includes_", "objects", "linkLibs", "deviceObjects",
                                             "deviceLinkLibs"}; // CMake's
    for (Str name; str_next(&names, ",", &name);) {
        if (ANY_OF(str_starts, base_name(name), only_paths) && str_ends(name, ".rsp"))
            continue;
        Buf text = {0};
        bool is_read =
            parser->files_read++ < OPTIONS_FILES_MAX && load_options(parser, name, &text);
        Str words = buf_str(&text);
        if (is_read)
            read_words(parser, &words, QUOTING_NVCC);
        else
            parser->line->unread = build_intern(parser->cursor->build, name);
        buf_free(&text);
    }
}

// Takes the words of one command from `text`.
// NOLINTNEXTLINE(misc-no-recursion)
static void read_words(Parser *parser, Str *text, Quoting quoting) {
    Request *request = &parser->line->request;
    Buf spare = {0};
    bool ends = false;
    for (Str word; !ends && words_next(text, quoting, &spare, &word);) {
        if (word.len <= 2 && word_in(word, "&& || |")) {
            text->len = str_is(word, "||") ? 0 : text->len; // what follows need not run
            break;
        }
        ends = last_byte(word) == ';' && word.ptr != spare.data; // unless it was quoted
        word.len -= ends;
        word.len -= last_byte(word) == ')' && find_byte(word, '(') == STR_NOT_FOUND;
        NvccOption option = {ROLE_RESPONSE_FILE, str_skip(word, 1)};
        if (str_starts(word, "-")) {
            request->figures |= !parser->line->is_nvcc && str_contains(word, "ptxinfo");
            option = nvcc_option(word);
        } else if (!str_starts(word, "@")) {
            add_file(parser, word);
            continue;
        }
        if (option.takes_next)
            words_next(text, quoting, &spare, &option.value);
        parser->has_option = true;
        parser->has_language |= option.role == ROLE_LANGUAGE;
        if (option.role == ROLE_OUTPUT)
            parser->line->output = build_intern(parser->cursor->build, option.value);
        if (option.role == ROLE_RESPONSE_FILE)
            read_options_files(parser, option.value);
        // Both compile device code, though the launcher records neither.
        bool makes_code = option.role == ROLE_NO_CODE &&
                          word_in(word, parser->line->is_nvcc ? "-run --run" : "-cuda");
        if (option.role != ROLE_NONE && !makes_code)
            request_add(request, option);
    }
    buf_free(&spare);
}

// A script may print its command as a list: ['nvcc', '-c', 'k.cu']. Without their commas, the items
// that follow the compiler are a shell's words.
static Str without_list_marks(const Build *build, Str rest) {
    if (!str_starts(rest, ","))
        return rest;
    Buf words = {0};
    Str after = rest;
    while (str_eat(&after, ",")) {
        after = skip_blanks(after);
        char quote = byte_at(after, 0);
        size_t end =
            quote == '\'' || quote == '"' ? find_byte(str_skip(after, 1), quote) : STR_NOT_FOUND;
        if (end == STR_NOT_FOUND)
            break;
        buf_printf(&words, "%.*s ", STR_ARG(str_head(after, end + 2)));
        after = str_skip(after, end + 2);
    }
    // One that stops at a variable is a script's text.
    if (str_starts(after, "]"))
        rest = str(build_intern(build, buf_str(&words)));
    buf_free(&words);
    return rest;
}

static bool parse_next(CommandLine *line, const Cursor *cursor, const char *folder, Str text) {
    *line = (CommandLine){.sources = {line->sources.items, 0, line->sources.capacity},
                          .folder = folder};
    Str rest = text;
    if (!find_compiler(line, &rest))
        return false;
    Str before = str_head(text, (size_t)(line->compiler.ptr - text.ptr));
    Parser parser = {line, cursor};
    read_setting(&parser, before);
    line->rest = without_list_marks(cursor->build, rest);
    read_words(&parser, &line->rest, QUOTING_SHELL);
    if (str_starts(skip_blanks(line->rest), "else ") ||
        str_starts(skip_blanks(line->rest), "elif "))
        line->rest.len = 0;
    if (parser.has_language)
        line->cuda_sources = line->request.is_cuda ? line->sources.count : 0;
    line->request.has_unnamed_archs |= line->unread != NULL;
    // A sentence can name a compiler and a source too.
    bool bare = !before.len && line->sources.count && find_byte(rest, ' ') == STR_NOT_FOUND;
    return (parser.has_option || bare) && line->request.mode != MODE_OTHER;
}

bool command_line_parse(CommandLine *line, const Cursor *cursor, const char *folder, Str text) {
    for (; text.len; text = line->rest, folder = line->folder)
        if (parse_next(line, cursor, folder, text))
            return true;
    return false;
}
