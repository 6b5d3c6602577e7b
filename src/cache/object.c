#include "cache/object.h"

#include "base/file.h"
#include "base/scratch.h"
#include "cache/inputs.h"
#include "cache/module_id.h"
#include "cache/stamp.h"
#include "cache/tools.h"
#include "nvcc/steps/depfile.h"
#include "nvcc/steps/known.h"

// What the preprocessor and the host compiler's messages depend on.
static const char *const variables[] = {
    "CPATH",  "CPLUS_INCLUDE_PATH", "LANG",        "LANGUAGE",
    "LC_ALL", "LC_CTYPE",           "LC_MESSAGES", "GCC_COLORS"};

static bool has_line_info(const Plan *plan, StepKind kind) {
    const Step *step = plan_first(plan, kind);
    return step && step_has_line_info(step);
}

static bool has_any_line_info(const Plan *plan) {
    return has_line_info(plan, STEP_CICC) || has_line_info(plan, STEP_HOST);
}

// The preprocessed texts stand for the preprocessor's options, and for the host's search path.
static Hash hash_options(Cache *cache, const Step *host) {
    const Plan *plan = cache->plan;
    bool with_paths = has_any_line_info(plan);
    Buf fields = {0};
    pack_number(&fields, cache->options->share_frontend);
    pack_number(&fields, cache->options->before_fatbinary != NULL);
    pack_text(&fields, with_paths ? file_absolute(&cache->arena, plan->folder, ".") : NULL);
    VEC_EACH (step, plan->steps) {
        if (step->kind == STEP_DEPENDENCIES)
            continue;
        pack_number(&fields, step->kind);
        for (size_t i = 1; step->kind != STEP_PREPROCESS && i < step->words.count; i++) {
            const char *word = step->words.items[i];
            bool is_folder = str_starts(str(word), "-I") ||
                             word_in(str(step->words.items[i - 1]), "-I -isystem");
            if (word != host->output && (with_paths || !is_folder))
                pack_word(&fields, plan, word);
        }
    }
    return hash_take(&fields);
}

Step *object_begin(Cache *cache) {
    const Plan *plan = cache->plan;
    Step *host = &plan->steps.items[plan->steps.count - 1];
    if (host->kind != STEP_HOST || plan_count(plan, STEP_HOST) != 1 ||
        plan_count(plan, STEP_CUDAFE) != 1 || plan_first(plan, STEP_NVLINK) || !host->output ||
        file_is_special(host->output) || environment_get("DEPENDENCIES_OUTPUT"))
        return NULL;
    VEC_EACH (step, plan->steps)
        if (!cache_knows(cache, host, step))
            return NULL;
    Key *key = &notes_of(cache, host)->key;
    *key = (Key){tools_of_plan(cache), hash_options(cache, host)};
    return *key->tools.text ? host : NULL;
}

// Under this are the object's key, the steps' messages and the list of inputs.
static Hash files_key(Cache *cache, const Step *host) {
    const Plan *plan = cache->plan;
    Key key = notes_of(cache, host)->key;
    Buf fields = {0};
    pack_text(&fields, file_absolute(&cache->arena, plan->folder, "."));
    VEC_EACH (step, plan->steps)
        VEC_EACH (word, step->words)
            if (step->kind == STEP_PREPROCESS)
                pack_word(&fields, plan, *word);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        pack_text(&fields, environment_get(variables[i]));
    key.input = hash_take(&fields);
    return key_hash(key);
}

static Hash hash_texts(Cache *cache, bool exactly) {
    const Plan *plan = cache->plan;
    bool host_is_clang = words_count(plan_first(plan, STEP_CUDAFE)->words, "--clang");
    Buf fields = {0};
    VEC_EACH (step, plan->steps) {
        const Text *text = &notes_of(cache, step)->text;
        bool has_places = text->needs_places || (text->names_types && host_is_clang);
        if (step->kind == STEP_PREPROCESS)
            pack_hash(&fields, exactly || has_places ? text->exact : text->flat);
    }
    for (size_t i = 0; has_line_info(plan, STEP_CICC) && i < plan->files_read.count; i++)
        pack_file_time(&fields, plan_path(plan, &cache->arena, plan->files_read.items[i].path));
    return hash_take(&fields);
}

static const char *module_id_file(const Plan *plan) {
    const char *path = words_after(plan_first(plan, STEP_CUDAFE)->words, "--module_id_file_name");
    return path ? path : "";
}

static void pack_messages(Buf *fields, const Plan *plan) {
    Buf messages = {0};
    VEC_EACH (step, plan->steps)
        if (step->kind != STEP_DEPENDENCIES)
            pack_bytes(&messages, buf_str(&step->errors));
    pack_bytes(fields, buf_str(&messages));
    buf_free(&messages);
}

typedef struct {
    Str holds_for; // what its messages hold for: any layout if empty, or else this exact text
    Str messages;
    Str module_id;
    Str object;
} Stored;

static Stored unpack_stored(Str entry) {
    Stored stored = {unpack_bytes(&entry)};
    stored.messages = unpack_bytes(&entry);
    stored.module_id = unpack_bytes(&entry);
    stored.object = unpack_bytes(&entry);
    return stored;
}

static bool restore(Cache *cache, const Step *host, Stored stored, const char *result) {
    Plan *plan = cache->plan;
    const char *path = plan_path(plan, &cache->arena, host->output);
    // The module id is for `verify`.
    if (!file_remove(path) || !file_write(path, stored.object, &(Error){0}) ||
        !file_write(module_id_file(plan), stored.module_id, &(Error){0}))
        return false;
    VEC_EACH (step, plan->steps) {
        Str messages = step->kind == STEP_DEPENDENCIES ? (Str){0} : unpack_bytes(&stored.messages);
        if (step->kind == STEP_DEPENDENCIES || step->state == STEP_DONE)
            continue;
        buf_add(&step->errors, messages);
        step->state = STEP_DONE;
        step->start_us = clock_now();
        step->cache = result;
    }
    return true;
}

bool object_by_files(Cache *cache, Step *host) {
    Buf listing = {0};
    Buf entry = {0};
    bool ok =
        store_get(&cache->store, REACH_REMOTE, files_key(cache, host), &listing) == FOUND_VALUE;
    Str fields = buf_str(&listing);
    Hash key = hash_from(unpack_bytes(&fields));
    Str messages = unpack_bytes(&fields);
    ok = ok && inputs_match(cache, fields, has_line_info(cache->plan, STEP_CICC)) &&
         store_get(&cache->store, REACH_REMOTE, key, &entry) == FOUND_VALUE;
    Stored stored = unpack_stored(buf_str(&entry));
    stored.messages = messages;
    ok = ok && restore(cache, host, stored, HIT_FILES);
    if (!ok)
        depfile_forget(cache->plan);
    buf_free(&listing);
    buf_free(&entry);
    return ok;
}

bool object_by_text(Cache *cache, Step *host) {
    StepNotes *notes = notes_of(cache, host);
    VEC_EACH (step, cache->plan->steps) {
        const Text *text = &notes_of(cache, step)->text;
        if (step->kind == STEP_PREPROCESS && (text->reads_files || !*text->exact.text)) {
            host->cache = "skipped: the assembler reads a file";
            return false;
        }
    }
    notes->key.input = hash_texts(cache, has_any_line_info(cache->plan));
    if (!cache_find(cache, host, &notes->entry))
        return false;
    Stored stored = unpack_stored(buf_str(&notes->entry));
    if (stored.holds_for.len && !str_is(stored.holds_for, hash_texts(cache, true).text)) {
        host->cache = "miss: its warnings may have moved";
        return false;
    }
    cache_remember(cache, host);
    return restore(cache, host, stored, HIT_TEXT);
}

// The front ends quote the preprocessed text. The host compiler quotes the file, comments and all.
static const char *messages_hold_for(Cache *cache, const Step *host) {
    if (host->errors.len)
        return "the same files";
    VEC_EACH (step, cache->plan->steps)
        if ((step->kind == STEP_CUDAFE || step->kind == STEP_CICC) && step->errors.len)
            return arena_printf(&cache->arena, "%s", hash_texts(cache, true).text);
    return "";
}

void object_save(Cache *cache, const Step *host) {
    const Plan *plan = cache->plan;
    Key *key = &notes_of(cache, host)->key;
    Buf id = {0};
    Buf object = {0};
    Buf entry = {0};
    bool ok =
        *key->input.text && file_read(module_id_file(plan), SIZE_MAX, &id, &(Error){0}) &&
        file_read(plan_path(plan, &cache->arena, host->output), SIZE_MAX, &object, &(Error){0});
    // Two relocatable objects of one source link together only if their ids differ.
    if (ok && !(words_count(plan_first(plan, STEP_CUDAFE)->words, "--device-c") &&
                module_id_is_random(buf_str(&id)))) {
        pack_text(&entry, messages_hold_for(cache, host));
        pack_messages(&entry, plan);
        pack_bytes(&entry, buf_str(&id));
        pack_bytes(&entry, buf_str(&object));
        store_put(&cache->store, REACH_REMOTE, key_hash(*key), buf_str(&entry));
        cache_remember(cache, host);
    } else {
        key->input = (Hash){0};
    }
    buf_free(&id);
    buf_free(&object);
    buf_free(&entry);
}

void object_save_files(Cache *cache, const Step *host, int64_t start_us) {
    Key key = notes_of(cache, host)->key;
    bool ok = *key.input.text && !cache->store.is_read_only;
    VEC_EACH (step, cache->plan->steps)
        ok = ok && !notes_of(cache, step)->text.has_time;
    Buf listing = {0};
    pack_hash(&listing, key_hash(key));
    pack_messages(&listing, cache->plan);
    if (ok && inputs_pack(cache, &listing, start_us))
        store_put(&cache->store, REACH_REMOTE, files_key(cache, host), buf_str(&listing));
    buf_free(&listing);
}
