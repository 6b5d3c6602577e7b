#include "log/folder.h"

#include "base/path.h"
#include "log/scan.h"

enum {
    OPEN_MAX = 256
};

// With parallel sub-makes, a line may come from any of them.
static const char *only_folder(const Folders *folders) {
    const OpenFolder *open = folders->open.items;
    for (size_t i = 1; i < folders->open.count; i++)
        if (open[i].level <= open[i - 1].level && open[i].path != open[i - 1].path)
            return NULL;
    return folders->open.count ? open[folders->open.count - 1].path : NULL;
}

// The absolute path between quotes in `message`, or nothing. Curly quotes are plain by now.
static Str quoted_path(Str message) {
    static const char *const opening[] = {"'", "`", "\"", "„", "«", "« ", "「"};
    static const char *const closing[] = {"'", "\"", "»", "」"};
    size_t start = 0;
    while (start < message.len && !starts_absolute(str_skip(message, start)))
        start++;
    Str path = str_skip(message, start);
    while (path.len && !ANY_OF(str_starts, str_skip(message, start + path.len), closing))
        path.len--;
    return ANY_OF(str_ends, str_head(message, start), opening) ? trim_end(path) : (Str){0};
}

// False unless `text` is make's, and names a folder. Its other messages about a file are sentences
// with a full stop, or have a heading such as "Warning:".
static bool parse(OpenFolder *folder, const Build *build, Str text) {
    Str rest = str_skip(text, str_find(text, "make"));
    str_eat(&rest, "make");
    str_eat(&rest, ".exe");
    if (str_eat(&rest, "[") && !(str_eat_number(&rest, &folder->level) && str_eat(&rest, "]")))
        return false;
    Str path = eat_respaced(&rest, " : ") ? quoted_path(rest) : (Str){0};
    if (!path.len || str_ends(rest, ".") || str_ends(rest, "。"))
        return false;
    Str before = str_head(rest, (size_t)(path.ptr - rest.ptr));
    folder->path = build_intern(build, path);
    folder->wording = build_intern(build, rest);
    return !str_contains(before, ":") && !str_starts(before, "***");
}

// In every language, make names a folder twice: on entering it, and in other words on leaving.
bool folders_read(Folders *folders, const Build *build, Str text) {
    OpenFolder folder = {0};
    if (!parse(&folder, build, text))
        return false;
    OpenFolder *open = folders->open.items;
    size_t after = folders->open.count;
    while (after && (open[after - 1].path != folder.path || open[after - 1].level != folder.level))
        after--;
    if (after && open[after - 1].wording != folder.wording)
        memmove(&open[after - 1], &open[after], (folders->open.count-- - after) * sizeof *open);
    else if (folders->open.count < OPEN_MAX && !str_starts(str(folder.wording), "Leaving"))
        VEC_PUSH(folders->open, folder);
    folders->current = only_folder(folders);
    return true;
}

const char *folder_join(const Build *build, const char *folder, Str path) {
    const char *given = build_intern(build, path);
    // "<kernel>" and "<command-line>" are no files.
    if (!folder || starts_absolute(path) || strchr("\\<", *given))
        return given;
    Buf whole = {0};
    Buf normal = {0};
    buf_text(&whole, folder);
    buf_char(&whole, '/');
    buf_add(&whole, path);
    path_normalize(&normal, buf_str(&whole));
    const char *joined = build_intern(build, buf_str(&normal));
    buf_free(&whole);
    buf_free(&normal);
    return joined;
}
