#include "base/archive.h"

#include <ar.h>
#include <archive.h>
#include <archive_entry.h>
#include <arpa/inet.h>
#include <langinfo.h>

#define THIN_MAGIC "!<thin>\n"
#define ZIP_MAGIC "PK\3\4"

// libarchive asks this for the encoding to spell names in, and drops those that it cannot spell.
// It takes the C library's place, since a system need not have any locale for UTF-8.
char *nl_langinfo(nl_item item) {
    return item == CODESET ? "UTF-8" : "";
}

bool is_packed(Str head) {
    return str_starts(head, "\x1F\x8B") || str_starts(head, "\x28\xB5\x2F\xFD") ||
           str_starts(head, "\xFD\x37zXZ") || str_starts(head, ZIP_MAGIC) ||
           (str_starts(head, "BZh") && str_starts(str_skip(head, 4), "1AY&SY")) ||
           str_starts(str_skip(head, 257), "ustar");
}

bool is_static_library(Str head) {
    return str_starts(head, ARMAG) || str_starts(head, THIN_MAGIC);
}

static bool stop(Members *members, const char *what, const char *cause) {
    error_set(&members->error, "%s: %s", what, cause);
    if (members->name)
        error_prefix(&members->error, "member '%.500s'", members->name);
    members->damaged = true;
    return false;
}

static bool stop_unpacking(Members *members) {
    const char *cause = archive_error_string(members->packed);
    return stop(members, "cut short or damaged", cause ? cause : "its members cannot be listed");
}

static struct archive *start_unpacking(Members *members) {
    struct archive *packed = members->packed = archive_read_new();
    if (!packed)
        out_of_memory();
    return packed;
}

static void support_streams(struct archive *packed) {
    archive_read_support_filter_gzip(packed);
    archive_read_support_filter_zstd(packed);
    archive_read_support_filter_xz(packed);
    archive_read_support_filter_bzip2(packed);
    archive_read_support_format_zip_streamable(packed);
    archive_read_support_format_tar(packed);
    archive_read_support_format_raw(packed);
    archive_read_support_format_empty(packed);
}

void members_open(Members *members, Str bytes) {
    *members = (Members){0};
    if (is_static_library(bytes)) {
        members->library = bytes;
        members->rest = str_skip(bytes, SARMAG);
        if (str_starts(bytes, THIN_MAGIC))
            stop(members, "a thin archive holds no code", "name the objects that `ar t` lists");
        return;
    }
    // A zip is read by its table of contents, so that one that has lost it is not taken for whole.
    struct archive *packed = start_unpacking(members);
    if (str_starts(bytes, ZIP_MAGIC))
        archive_read_support_format_zip_seekable(packed);
    else
        support_streams(packed);
    if (archive_read_open_memory(packed, bytes.ptr, bytes.len) != ARCHIVE_OK)
        stop(members, "cut short or damaged", "its members cannot be listed");
}

static la_ssize_t take_supply(struct archive *packed, void *context, const void **bytes) {
    (void)packed;
    const Members *members = context;
    Str chunk = members->supply(members->context);
    *bytes = chunk.ptr;
    return (la_ssize_t)chunk.len;
}

void members_open_supplied(Members *members, ArchiveSupply *supply, void *context) {
    *members = (Members){.supply = supply, .context = context};
    support_streams(start_unpacking(members));
    if (archive_read_open(members->packed, members, NULL, take_supply, NULL) != ARCHIVE_OK)
        stop_unpacking(members);
}

static bool next_packed(Members *members) {
    struct archive *packed = members->packed;
    struct archive_entry *entry;
    int status;
    do
        status = archive_read_next_header(packed, &entry);
    while (status <= ARCHIVE_OK && status >= ARCHIVE_WARN &&
           archive_entry_filetype(entry) != AE_IFREG);
    if (status < ARCHIVE_WARN)
        return stop_unpacking(members);
    if (status == ARCHIVE_EOF) {
        // libarchive takes a tar that stops between two members for a whole one.
        if ((archive_format(packed) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
            archive_filter_bytes(packed, 0) == archive_read_header_position(packed))
            stop(members, "cut short between two members", "it lacks its end mark");
        return false;
    }
    const char *name = archive_entry_pathname(entry);
    members->name = archive_format(packed) == ARCHIVE_FORMAT_RAW ? NULL : name ? name : "?";
    members->size = (uint64_t)archive_entry_size(entry);
    return true;
}

// The symbol index gives each member's place, which shows a cut between two members.
static bool index_fits(Str index, size_t library_size) {
    uint32_t count = 0;
    uint32_t last = UINT32_MAX;
    if (index.len >= sizeof count)
        memcpy(&count, index.ptr, sizeof count);
    Str place = str_skip(index, sizeof last * ntohl(count));
    if (place.len >= sizeof last)
        memcpy(&last, place.ptr, sizeof last);
    return !count || ntohl(last) < library_size;
}

// A long name is "/OFFSET" into a table, or for BSD "#1/LENGTH", at the start of the member.
static void name_stored(Members *members, Str name) {
    int64_t number;
    if (str_starts(name, "/") && str_to_number(str_skip(name, 1), &number)) {
        name = str_head(str_skip(members->long_names, (size_t)number), 4096);
    } else if (str_starts(name, "#1/") && str_to_number(str_skip(name, 3), &number)) {
        name = str_head(members->stored, (size_t)number);
        members->stored = str_skip(members->stored, name.len);
    }
    name = str_head(name, str_find(name, "\n"));
    name.len = name.len ? strnlen(name.ptr, name.len) : 0;
    members->spelled_name.len = 0;
    buf_add(&members->spelled_name, str_head(name, name.len - str_ends(name, "/")));
    members->name = buf_cstr(&members->spelled_name);
}

// libarchive refuses Microsoft's table of long names, and cannot give a member where it lies.
static bool next_stored(Members *members) {
    while (members->rest.len) {
        const struct ar_hdr *header = (const void *)members->rest.ptr;
        bool first = members->rest.len + SARMAG == members->library.len;
        int64_t size;
        if (members->rest.len < sizeof *header ||
            !str_is((Str){header->ar_fmag, sizeof header->ar_fmag}, ARFMAG) ||
            !str_to_number(str_trim((Str){header->ar_size, sizeof header->ar_size}), &size))
            return stop(members, "cut short or damaged", "a member's header is not whole");
        Str body = str_skip(members->rest, sizeof *header);
        Str name = str_trim((Str){header->ar_name, sizeof header->ar_name});
        members->stored = str_head(body, (size_t)size);
        members->rest = str_skip(body, (size_t)(size + size % 2));
        members->size = (uint64_t)size;
        bool is_table = str_starts(name, "/") && str_ends(name, "/");
        if (!is_table)
            name_stored(members, name);
        if ((uint64_t)(size + size % 2) > body.len)
            return stop(members, "cut short", "the library ends inside a member");
        if (first && str_is(name, "/") && !index_fits(members->stored, members->library.len))
            return stop(members, "cut short", "its index lists members past its end");
        if (str_is(name, "//"))
            members->long_names = members->stored;
        if (!is_table)
            return true;
    }
    return false;
}

bool members_next(Members *members) {
    members->name = NULL;
    members->data.len = 0;
    bool found = !members->damaged && (members->packed ? next_packed : next_stored)(members);
    members->count += found;
    return found;
}

size_t members_read(Members *members, char *into, size_t size) {
    size_t got = 0;
    while (got < size && !members->damaged) {
        la_ssize_t count = archive_read_data(members->packed, into + got, size - got);
        if (count < 0)
            stop_unpacking(members);
        if (count <= 0)
            break;
        got += (size_t)count;
    }
    return got;
}

Str members_load(Members *members, size_t size) {
    if (!members->packed)
        return members->stored;
    Buf *data = &members->data;
    // In steps, so that memory follows the bytes that come and not the size declared.
    for (size_t step = 0, got = 0; got == step && data->len < size; data->len += got) {
        step = size - data->len < 1 << 20 ? size - data->len : 1 << 20;
        got = members_read(members, buf_reserve(data, step), step);
    }
    return buf_str(data);
}

bool members_close(Members *members, Error *error) {
    buf_free(&members->data);
    buf_free(&members->spelled_name);
    archive_read_free(members->packed);
    return !members->damaged || FAIL(error, "%s", members->error.message);
}
