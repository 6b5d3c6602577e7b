#include "nvcc/launch/headers.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/scratch.h"

void headers_from_rules(Arena *arena, Str text, Strings *files) {
    Str rules = text;
    Buf name = {0};
    bool after_colon = false;
    while (rules.len || name.len) {
        bool continues = str_eat(&rules, "\\\n");
        char c = (char)(continues ? ' ' : rules.len ? *rules.ptr : '\n');
        rules = str_skip(rules, !continues);
        if ((c == '\\' && (str_starts(rules, " ") || str_starts(rules, "#"))) ||
            (c == '$' && str_starts(rules, "$"))) {
            buf_char(&name, *rules.ptr);
            rules = str_skip(rules, 1);
        } else if (c != ' ' && c != '\t' && c != '\n') {
            buf_char(&name, c);
        } else {
            if (after_colon && name.len)
                VEC_PUSH(*files, arena_copy(arena, name.data, name.len));
            after_colon = c != '\n' && (after_colon || str_ends(buf_str(&name), ":"));
            name.len = 0;
        }
    }
    buf_free(&name);
}

void headers_from_lines(Arena *arena, Str text, Strings *files) {
    for (Str line; str_next(&text, "\n", &line);)
        VEC_PUSH(*files, arena_copy(arena, line.ptr, line.len));
}

// Links stay as they are, so that one that is later pointed elsewhere shows. Only ".." goes, since
// the folder before it may not be there when the build is judged.
static const char *lasting_path(Arena *arena, const char *folder, const char *path) {
    path = file_absolute(arena, folder, path);
    const char *last = NULL;
    for (const char *at = path; (at = strstr(at, "/../")); at++)
        last = at + strlen("/..");
    const char *start =
        last ? file_real_path(arena, arena_copy(arena, path, (size_t)(last - path))) : NULL;
    return start ? arena_printf(arena, "%s%s", start, last) : path;
}

static Strings named_folders(const Record *record, Arena *arena, Strings words) {
    Strings folders = {0};
    VEC_EACH (source, record->sources)
        VEC_PUSH(folders, file_folder(arena, *source));
    for (size_t i = 0; i < words.count; i++) {
        Str word = str(words.items[i]);
        if (!str_eat(&word, "-I") && !str_eat(&word, "-isystem") && !str_eat(&word, "-iquote"))
            continue;
        const char *folder = word.len || i + 1 == words.count ? word.ptr : words.items[++i];
        VEC_PUSH(folders, file_absolute(arena, record->folder, folder));
    }
    return folders;
}

// The compilers' own headers lie in folders named "include" that the command does not name.
static bool is_of_system(const char *path, Strings named) {
    VEC_EACH (folder, named)
        if (strlen(*folder) > 1 && path_below(path, *folder))
            return false;
    return strstr(path, "/include/") || strstr(path, "/include-fixed/");
}

static void add(RecordFiles *files, Arena *arena, const char *folder, const char *path, Map *seen,
                int64_t start_us) {
    path = lasting_path(arena, folder, path);
    if (map_put(seen, str(path))->number++ || !file_is_regular(path) || file_is_special(path))
        return;
    const char *hash = record_hash_file(arena, path);
    int64_t changed = file_time(path);
    bool is_steady = changed < start_us || changed > clock_now();
    VEC_PUSH(*files, (RecordFile){is_steady ? hash : "unsteady", path});
}

void headers_record(Record *record, Arena *arena, Strings files, Strings words, int64_t start_us) {
    Map seen = {0};
    VEC_EACH (source, record->sources)
        add(&record->files, arena, record->folder, *source, &seen, start_us);
    const char *toolkit = NULL;
    VEC_EACH (file, files)
        if (!toolkit && str_ends(str(*file), "/cuda_runtime.h"))
            toolkit = file_folder(arena, *file);
    // Its folder may go by a second name, through a link.
    const char *real_toolkit = toolkit ? file_real_path(arena, toolkit) : NULL;
    Strings named = named_folders(record, arena, words);
    VEC_EACH (file, files) {
        const char *path = file_absolute(arena, record->folder, *file);
        const char *below = toolkit ? path_below(*file, toolkit) : NULL;
        if ((below && !strstr(below, "..")) || is_of_system(path, named))
            continue;
        const char *real = file_real_path(arena, path);
        if (real && !(real_toolkit && path_below(real, real_toolkit)))
            add(&record->files, arena, record->folder, path, &seen, start_us);
    }
    VEC_FREE(named);
    map_free(&seen);
}

void headers_record_options(Record *record, Arena *arena, Strings files, int64_t start_us) {
    Map seen = {0};
    VEC_EACH (file, files)
        add(&record->options, arena, record->folder, *file, &seen, start_us);
    map_free(&seen);
}
