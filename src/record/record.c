// The first line is the magic word, the format's version and a hash of the rest. Lines of
// KEY<TAB>VALUE follow, then an empty line, then the compilers' output.
#include "record/record.h"

#include "base/file.h"
#include "base/words.h"

enum {
    RECORD_MAX = 1 << 30
};

typedef enum {
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_LIST,
    FIELD_FILES,
} FieldType;

static const struct {
    const char *key;
    FieldType type;
    size_t offset;
} fields[] = {
    {"hash", FIELD_TEXT, offsetof(Record, hash)},
    {"status", FIELD_NUMBER, offsetof(Record, status)},
    {"flags", FIELD_NUMBER, offsetof(Record, flags)},
    {"toolkit", FIELD_TEXT, offsetof(Record, toolkit)},
    {"source", FIELD_LIST, offsetof(Record, sources)},
    {"file", FIELD_FILES, offsetof(Record, files)},
    {"options", FIELD_FILES, offsetof(Record, options)},
    {"input", FIELD_FILES, offsetof(Record, inputs)},
    {"linked", FIELD_LIST, offsetof(Record, linked)},
    {"kept", FIELD_LIST, offsetof(Record, kept)},
    {"place", FIELD_TEXT, offsetof(Record, place)},
    {"folder", FIELD_TEXT, offsetof(Record, folder)},
    {"word", FIELD_LIST, offsetof(Record, command)},
    {"variable", FIELD_LIST, offsetof(Record, environment)},
};

bool record_is_expected(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && word_in(str(ending), ".o .obj .cubin .fatbin");
}

const char *record_hash(Arena *arena, Str bytes) {
    return arena_printf(arena, "%016llx", (unsigned long long)str_hash(bytes));
}

const char *record_hash_file(Arena *arena, const char *path) {
    Stream stream;
    Str bytes;
    Error ignored;
    bool ok = stream_open(&stream, path, &ignored) && stream.size >= 0 &&
              stream_all(&stream, SIZE_MAX, &bytes, &ignored);
    const char *hash = ok ? record_hash(arena, bytes) : "none";
    stream_close(&stream);
    return hash;
}

// Ends a line. A value may hold anything, so its line breaks and backslashes are escaped.
static void write_value(Buf *out, const char *value) {
    for (; *value; value++) {
        if (*value == '\n' || *value == '\\')
            buf_text(out, *value == '\n' ? "\\n" : "\\\\");
        else
            buf_char(out, *value);
    }
    buf_char(out, '\n');
}

static const char *read_value(Arena *arena, Str text) {
    char *value = arena_alloc(arena, text.len + 1);
    for (size_t at = 0, length = 0; at < text.len; at++) {
        bool escaped = text.ptr[at] == '\\' && at + 1 < text.len;
        at += escaped;
        value[length++] = (char)(escaped && text.ptr[at] == 'n' ? '\n' : text.ptr[at]);
    }
    return value;
}

static void write_text(Buf *out, const char *key, const char *value) {
    if (value) {
        buf_printf(out, "%s\t", key);
        write_value(out, value);
    }
}

static void write_files(Buf *out, const char *key, RecordFiles files) {
    VEC_EACH (file, files) {
        buf_printf(out, "%s\t%s\t", key, file->hash);
        write_value(out, file->path);
    }
}

static void write_step(Buf *out, const RecordStep *step) {
    buf_printf(out, "step\t%lld\t%lld\t%lld\t%s\t%s\t", (long long)step->start_us,
               (long long)(step->duration_us > 0 ? step->duration_us : 0),
               (long long)step->peak_bytes, arch_name(step->arch).text,
               step->name ? step->name : "");
    write_value(out, step->cache ? step->cache : "");
}

static void write_fields(Buf *out, const Record *record) {
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const void *field = (const char *)record + fields[i].offset;
        if (fields[i].type == FIELD_TEXT)
            write_text(out, fields[i].key, *(const char *const *)field);
        else if (fields[i].type == FIELD_NUMBER)
            buf_printf(out, "%s\t%lld\n", fields[i].key, (long long)*(const int64_t *)field);
        else if (fields[i].type == FIELD_FILES)
            write_files(out, fields[i].key, *(const RecordFiles *)field);
        else
            VEC_EACH (item, *(const Strings *)field)
                write_text(out, fields[i].key, *item);
    }
    for (size_t i = 0; i < record->archs.count; i++)
        write_text(out, "arch", arch_name(record->archs.items[i]).text);
    VEC_EACH (step, record->steps)
        write_step(out, step);
}

void record_format(Buf *out, const Record *record) {
    Buf body = {0};
    Arena arena = {0};
    write_fields(&body, record);
    buf_char(&body, '\n');
    buf_add(&body, record->output);
    buf_printf(out, RECORD_MAGIC RECORD_VERSION "\t%s\n", record_hash(&arena, buf_str(&body)));
    buf_add(out, buf_str(&body));
    arena_free(&arena);
    buf_free(&body);
}

static bool read_step(Record *record, Arena *arena, Str value) {
    RecordStep step = {0};
    Str arch;
    Str name;
    if (!str_eat_number(&value, &step.start_us) || !str_eat(&value, "\t") ||
        !str_eat_number(&value, &step.duration_us) || !str_eat(&value, "\t") ||
        !str_eat_number(&value, &step.peak_bytes) || !str_eat(&value, "\t") ||
        !str_next(&value, "\t", &arch) || !str_next(&value, "\t", &name))
        return false;
    if (!arch_parse(arch, &step.arch))
        step.arch = (Arch){0};
    step.name = name.len ? arena_copy(arena, name.ptr, name.len) : NULL;
    step.cache = value.len ? read_value(arena, value) : NULL;
    VEC_PUSH(record->steps, step);
    return true;
}

static bool read_file(RecordFiles *files, Arena *arena, Str value) {
    Str hash;
    if (!str_next(&value, "\t", &hash))
        return false;
    VEC_PUSH(*files, (RecordFile){arena_copy(arena, hash.ptr, hash.len), read_value(arena, value)});
    return true;
}

static bool read_field(Record *record, Arena *arena, Str key, Str value) {
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        void *field = (char *)record + fields[i].offset;
        if (!str_is(key, fields[i].key))
            continue;
        if (fields[i].type == FIELD_NUMBER)
            return str_to_number(value, field);
        if (fields[i].type == FIELD_FILES)
            return read_file(field, arena, value);
        if (fields[i].type == FIELD_TEXT)
            *(const char **)field = read_value(arena, value);
        else
            VEC_PUSH(*(Strings *)field, read_value(arena, value));
        return true;
    }
    Arch arch;
    if (str_is(key, "arch"))
        return arch_parse(value, &arch) && arch_set_add(&record->archs, arch);
    return str_is(key, "step") && read_step(record, arena, value);
}

bool record_parse(Record *record, Arena *arena, Str text, Error *error) {
    *record = (Record){0};
    Str line = {0};
    Str version = {0};
    str_next(&text, "\n", &line);
    bool ok = str_eat(&line, RECORD_MAGIC) && str_next(&line, "\t", &version);
    if (ok && !str_is(version, RECORD_VERSION))
        return FAIL(error,
                    "its record is from another version of Spillway; remove it and build again");
    ok = ok && str_is(line, record_hash(arena, text));
    for (Str key; ok && str_next(&text, "\n", &line) && str_next(&line, "\t", &key);)
        ok = read_field(record, arena, key, line);
    if (!ok || !record->hash)
        return FAIL(error, "its record is damaged");
    record->output = (Str){arena_copy(arena, text.ptr, text.len), text.len};
    return true;
}

bool record_load(Record *record, Arena *arena, const char *object, Error *error) {
    *record = (Record){0};
    const char *path = arena_printf(arena, "%s" RECORD_SUFFIX, object);
    if (!file_exists(path))
        return FAIL(error, "%s", file_exists(object) ? "it has no record" : "it is not built");
    Buf text = {0};
    bool ok = file_read(path, RECORD_MAX, &text, error) &&
              record_parse(record, arena, buf_str(&text), error);
    buf_free(&text);
    if (ok && strcmp(record->hash, RECORD_UNFINISHED) == 0)
        return FAIL(error, "its last compile did not finish");
    if (ok && strcmp(record->hash, record_hash_file(arena, object)) != 0)
        return FAIL(error, "%s",
                    file_exists(object) ? "it has changed since its record was written"
                                        : "it is not built");
    return ok;
}

void record_free(Record *record) {
    VEC_FREE(record->sources);
    VEC_FREE(record->files);
    VEC_FREE(record->options);
    VEC_FREE(record->inputs);
    VEC_FREE(record->kept);
    VEC_FREE(record->linked);
    VEC_FREE(record->steps);
    VEC_FREE(record->command);
    VEC_FREE(record->environment);
}
