#include "cache/store.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "base/words.h"
#include "cache/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <zstd.h>

// An entry is this, a hash of its key and the rest, and the value under zstd. Change the number
// whenever a key or a value changes its meaning.
#define MAGIC "spillway-cache-2"
#define DEFAULT_LIMIT "5G"

enum {
    VALUE_MAX = INT32_MAX,
    REMOTE_REST_US = 60 * 1000 * 1000,
};

const char *store_setting(const char *name) {
    const char *value = environment_get(name);
    return value && *value ? value : NULL;
}

bool store_limit(int64_t *bytes, Error *error) {
    const char *text = store_setting("SPILLWAY_CACHE_SIZE");
    return (str_to_bytes(str(text ? text : DEFAULT_LIMIT), bytes) && *bytes) ||
           FAIL(error, "SPILLWAY_CACHE_SIZE: expected a size such as 500M or 20G, not '%s'", text);
}

static bool warn(Buf *notes, const char *problem, const char *consequence) {
    buf_text(notes, "spillway: warning: ");
    escape_plain(notes, problem);
    buf_printf(notes, "; %s\n", consequence);
    return false;
}

// Keys of other formats and releases never meet.
static Hash full_key(Hash key) {
    Buf fields = {0};
    pack_text(&fields, MAGIC SPILLWAY_VERSION);
    pack_hash(&fields, key);
    return hash_take(&fields);
}

// Under this key is the time at which the server last failed to answer.
static Hash rest_key(const Remote *remote) {
    Buf fields = {0};
    pack_text(&fields, remote->host);
    pack_number(&fields, remote->port);
    return hash_take(&fields);
}

static void open_remote(Store *store, const char *url, Buf *notes) {
    Error error;
    if (!remote_parse(&store->remote, &store->arena, url, &error)) {
        error_prefix(&error, "SPILLWAY_CACHE_REMOTE");
        warn(notes, error.message, "only the folder is used");
        return;
    }
    Buf value = {0};
    store_get(store, REACH_FOLDER, rest_key(&store->remote), &value);
    int64_t since_us = clock_now() - unpack_number(&(Str){value.data, value.len});
    store->is_remote_resting = store->remote.is_lost = since_us >= 0 && since_us < REMOTE_REST_US;
    buf_free(&value);
}

bool store_open(Store *store, const char *folder, Buf *notes) {
    *store = (Store){0};
    const char *url = store_setting("SPILLWAY_CACHE_REMOTE");
    Error error;
    if (!folder)
        return url && warn(notes, "SPILLWAY_CACHE_REMOTE needs a folder in SPILLWAY_CACHE",
                           "nothing is cached");
    if (!store_limit(&store->limit, &error) || !folder_create(folder, &error))
        return warn(notes, error.message, "nothing is cached");
    store->key_choice = store_setting("SPILLWAY_CACHE_DEVICE_KEY");
    if (store->key_choice && !word_in(str(store->key_choice), "always never"))
        return warn(notes, "SPILLWAY_CACHE_DEVICE_KEY: expected always or never",
                    "nothing is cached");
    store->folder = file_absolute(&store->arena, NULL, folder);
    if (url)
        open_remote(store, url, notes);
    return true;
}

void store_close(Store *store, Buf *notes) {
    Remote *remote = &store->remote;
    if (remote->is_lost && !store->is_remote_resting) {
        Buf now = {0};
        pack_number(&now, clock_now());
        if (!remote->is_refusing)
            store_put(store, REACH_FOLDER, rest_key(remote), buf_str(&now));
        buf_free(&now);
        warn(notes, arena_printf(&store->arena, "SPILLWAY_CACHE_REMOTE: %s", remote->trouble),
             remote->is_refusing ? "only the folder is used"
                                 : "only the folder is used for a minute");
    }
    if (*store->trouble.message)
        warn(notes, store->trouble.message, "this compile is not cached");
    remote_close(remote);
    arena_free(&store->arena);
}

static Hash seal(Hash key, Str packed) {
    Buf fields = {0};
    pack_hash(&fields, key);
    pack_hash(&fields, hash_of(packed));
    return hash_take(&fields);
}

static bool unseal(Hash key, Str entry, Buf *value) {
    if (!str_eat(&entry, MAGIC))
        return false;
    Hash sealed = hash_from(unpack_bytes(&entry));
    if (!hash_equal(sealed, seal(key, entry)))
        return false;
    unsigned long long size = ZSTD_getFrameContentSize(entry.ptr, entry.len);
    if (size > VALUE_MAX ||
        ZSTD_decompress(buf_reserve(value, size), size, entry.ptr, entry.len) != size)
        return false;
    value->len = size;
    return true;
}

static void put_in_folder(Store *store, Hash key, Str entry) {
    Error error;
    if (!store->is_read_only && !folder_put(store->folder, store->limit, key, entry, &error))
        store->trouble = error;
}

Found store_get(Store *store, Reach reach, Hash key, Buf *value) {
    key = full_key(key);
    value->len = 0;
    const char *path = folder_entry(&store->arena, store->folder, key);
    Buf entry = {0};
    Error ignored;
    Found found = FOUND_NOTHING;
    if (file_is_regular(path) && file_read(path, VALUE_MAX, &entry, &ignored))
        found = unseal(key, buf_str(&entry), value) ? FOUND_VALUE : FOUND_DAMAGE;
    entry.len = 0;
    if (found == FOUND_VALUE) {
        utimensat(AT_FDCWD, path, NULL, 0);
    } else if (reach == REACH_REMOTE && remote_get(&store->remote, key.text, &entry)) {
        found = unseal(key, buf_str(&entry), value) ? FOUND_VALUE : FOUND_DAMAGE;
        store->remote_hits += found == FOUND_VALUE;
        if (found == FOUND_VALUE)
            put_in_folder(store, key, buf_str(&entry));
    }
    buf_free(&entry);
    return found;
}

void store_put(Store *store, Reach reach, Hash key, Str value) {
    if (store->is_read_only || value.len > VALUE_MAX)
        return;
    key = full_key(key);
    Buf packed = {0};
    Buf entry = {0};
    size_t room = ZSTD_compressBound(value.len);
    packed.len = ZSTD_compress(buf_reserve(&packed, room), room, value.ptr, value.len, 1);
    if (ZSTD_isError(packed.len))
        out_of_memory();
    buf_text(&entry, MAGIC);
    pack_hash(&entry, seal(key, buf_str(&packed)));
    buf_add(&entry, buf_str(&packed));
    put_in_folder(store, key, buf_str(&entry));
    if (reach == REACH_REMOTE)
        remote_put(&store->remote, key.text, buf_str(&entry));
    buf_free(&packed);
    buf_free(&entry);
}
