#include "nvcc/command/invocation.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "nvcc/command/script.h"

enum {
    RESPONSE_FILE_MAX = 64 << 20,
    RESPONSE_FILES_MAX = 256,
    SCRIPTS_MAX = 8,
};

const char *const nvcc_variables[] = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN",
                                      "CUDAFE_FLAGS",       "PTXAS_FLAGS",       NULL};

// Takes "-name", "-name=value" or "-name value" at `*at`. The value ends in a NUL.
static NvccOption take_option(Strings words, size_t *at) {
    NvccOption option = nvcc_option(str(words.items[(*at)++]));
    if (option.takes_next && *at < words.count)
        option.value = str(words.items[(*at)++]);
    return option;
}

static void apply(Invocation *invocation, NvccOption option) {
    request_add(&invocation->request, option);
    switch (option.role) {
    case ROLE_OUTPUT:
        invocation->output = option.value.ptr;
        break;
    case ROLE_THREADS:
        invocation->needs_driver |= !str_to_number(option.value, &invocation->threads);
        break;
    case ROLE_DEPENDS_ALL:
    case ROLE_DEPENDS_USER: {
        Depends depends = option.role == ROLE_DEPENDS_ALL ? DEPENDS_ALL : DEPENDS_USER;
        invocation->needs_driver |= invocation->depends && invocation->depends != depends;
        invocation->depends = depends;
        break;
    }
    case ROLE_DEPEND_TARGET:
        invocation->needs_driver |= invocation->depend_target != NULL;
        invocation->depend_target = option.value.ptr;
        break;
    case ROLE_DEPEND_PHONIES:
        invocation->depend_phonies = true;
        break;
    case ROLE_COMPRESSION:
        invocation->names_compression = true;
        break;
    case ROLE_DRIVER:
        invocation->needs_driver = true;
        break;
    default:
        break;
    }
}

// Appends the words of a comma-separated list of files. nvcc reports one that cannot be read.
static void read_response_files(Arena *arena, Str list, Strings *words, Strings *files) {
    for (Str name; files->count <= RESPONSE_FILES_MAX && str_next(&list, ",", &name);) {
        const char *path = arena_copy(arena, name.ptr, name.len);
        VEC_PUSH(*files, path);
        Buf text = {0};
        Error ignored;
        if (file_read(path, RESPONSE_FILE_MAX, &text, &ignored))
            words_split(arena, buf_str(&text), words);
        buf_free(&text);
    }
}

static void read_variable(Invocation *invocation, Arena *arena, const char *name) {
    const char *value = environment_get(name);
    if (value && !invocation->is_clang)
        words_split(arena, str(value), &invocation->hidden);
}

// Puts each response file's words in its place, and adds them to `hidden`. Returns the files.
static Strings expand(Arena *arena, Strings *words, Strings *hidden) {
    Strings files = {0};
    for (size_t at = 0; at < words->count;) {
        size_t first = at;
        NvccOption option = take_option(*words, &at);
        if (option.role != ROLE_RESPONSE_FILE)
            continue;
        Strings expanded = {0};
        words_append(&expanded, *words, 0, first);
        read_response_files(arena, option.value, &expanded, &files);
        words_append(hidden, expanded, first, SIZE_MAX);
        words_append(&expanded, *words, at, SIZE_MAX);
        VEC_FREE(*words);
        *words = expanded;
        at = first;
    }
    return files;
}

Strings invocation_expanded(const Invocation *invocation, Arena *arena) {
    Strings words = {0};
    Strings hidden = {0};
    words_append(&words, invocation->words, 0, SIZE_MAX);
    Strings files = expand(arena, &words, &hidden);
    VEC_FREE(files);
    VEC_FREE(hidden);
    return words;
}

// In nvcc's order, since the last of an option counts.
static void read_options(Invocation *invocation, Arena *arena) {
    Strings words = {0};
    read_variable(invocation, arena, "NVCC_PREPEND_FLAGS");
    size_t prepended = invocation->hidden.count;
    read_variable(invocation, arena, "NVCC_APPEND_FLAGS");
    words_append(&words, invocation->hidden, 0, prepended);
    words_append(&words, invocation->words, invocation->compiler + 1, SIZE_MAX);
    words_append(&words, invocation->hidden, prepended, SIZE_MAX);
    invocation->response_files = expand(arena, &words, &invocation->hidden);
    invocation->needs_driver = invocation->response_files.count > RESPONSE_FILES_MAX;
    for (size_t at = 0; at < words.count;) {
        // The plan has one command a line, and no step for saving a source from standard input.
        invocation->needs_driver |=
            strchr(words.items[at], '\n') || strcmp(words.items[at], "-") == 0;
        apply(invocation, take_option(words, &at));
    }
    VEC_FREE(words);
}

CompilerCache compiler_cache_named(const char *path) {
    Str name = str(path_base(path));
    if (str_is(name, "sccache"))
        return CACHE_SCCACHE;
    return str_is(name, "ccache") ? CACHE_CCACHE : CACHE_NONE;
}

// The first two operands of Kokkos's launcher name compilers that this command does not run.
static size_t next_word(Strings words, size_t at) {
    return at + (strcmp(path_base(words.items[at]), "kokkos_launch_compiler") == 0 ? 3 : 1);
}

// clang, clang++-22 or x86_64-linux-gnu-clang++, but not clang-tidy.
static bool names_clang(const char *path) {
    const char *rest = path ? strstr(path_base(path), "clang") : NULL;
    return rest &&
           strspn(rest + strlen("clang"), "+-.0123456789") == strlen(rest) - strlen("clang");
}

bool words_name_cuda(Strings words) {
    Request request = {0};
    bool names = false;
    for (size_t at = 0; at < words.count;) {
        Str word = str(words.items[at]);
        request_add(&request, take_option(words, &at));
        if (str_starts(word, "-"))
            names |= word_in(word, "-xcuda -cuda -Mcuda") || str_starts(word, "-gpu=");
        else
            names |= str_ends(word, ".cu") || str_ends(word, ".cuf");
    }
    // To nvcc, -cuda asks for no code; to nvc++ and nvfortran, for CUDA.
    return (names || request.is_cuda) &&
           (request.mode != MODE_OTHER || words_count(words, "-cuda"));
}

void words_response_files(Arena *arena, Strings words, Strings *files) {
    for (size_t at = 0; at < words.count;) {
        const char *word = words.items[at];
        NvccOption option = take_option(words, &at);
        if (*word == '@')
            VEC_PUSH(*files, word + 1);
        for (Str name; option.role == ROLE_RESPONSE_FILE && str_next(&option.value, ",", &name);)
            VEC_PUSH(*files, arena_copy(arena, name.ptr, name.len));
    }
}

// Most of clang's commands are for the host alone, and should cost nothing.
static bool find_clang(Invocation *invocation, Arena *arena) {
    Strings words = invocation->words;
    invocation->is_nvlink = strcmp(path_base(words.items[0]), "nvlink") == 0;
    if (invocation->is_nvlink) {
        invocation->request.mode = MODE_DEVICE_LINK;
        invocation->program = program_find(arena, words.items[0]);
        return invocation->is_clang = invocation->program != NULL;
    }
    if (!words_name_cuda(words) && !words_rest(words, "@") && !words_rest(words, "--offload-"))
        return false;
    for (size_t i = 0; i < words.count && words.items[i][0] != '-'; i = next_word(words, i)) {
        const char *program = program_find(arena, words.items[i]);
        if (program && (names_clang(program) || names_clang(file_real_path(arena, program)))) {
            invocation->program = program;
            invocation->compiler = i;
            return invocation->is_clang = true;
        }
    }
    return false;
}

static bool find_compiler(Invocation *invocation, Arena *arena) {
    bool after_option = false;
    for (size_t i = 0; i < invocation->words.count; i = next_word(invocation->words, i)) {
        const char *word = invocation->words.items[i];
        Str name = str(path_base(word));
        // Past a wrapper's options, "nvcc_test" is more likely a host linker's output.
        bool named = after_option ? str_is(name, "nvcc") : str_starts(name, "nvcc");
        if (named && (i == 0 || strcmp(invocation->words.items[i - 1], "-o") != 0) &&
            (invocation->program = program_find(arena, word))) {
            invocation->compiler = i;
            return true;
        }
        after_option |= word[0] == '-';
        if (!invocation->cache)
            invocation->cache = compiler_cache_named(word);
    }
    return false;
}

static bool is_machine_code(const char *path) {
    Stream stream;
    Error ignored;
    bool is = stream_open(&stream, path, &ignored) && str_starts(buf_str(&stream.head), "\177ELF");
    stream_close(&stream);
    return is;
}

// Puts in a script's place the command that it stands for, if that is nvcc, alone or after a cache.
static bool replace_script(Invocation *invocation, Arena *arena) {
    Invocation inner = {.threads = -1};
    bool ok = invocation->compiler == 0 &&
              script_command(arena, invocation->program, &inner.words) &&
              find_compiler(&inner, arena) && inner.compiler == (inner.cache ? 1 : 0) &&
              inner.words.items[inner.compiler][0] == '/';
    if (!ok) {
        VEC_FREE(inner.words);
        return false;
    }
    words_append(&inner.words, invocation->words, 1, SIZE_MAX);
    VEC_FREE(invocation->words);
    *invocation = inner;
    return true;
}

bool invocation_parse(Invocation *invocation, Arena *arena, Strings words) {
    *invocation = (Invocation){.threads = -1};
    words_append(&invocation->words, words, 0, SIZE_MAX);
    if (!find_compiler(invocation, arena) && !find_clang(invocation, arena))
        return false;
    for (int depth = 0; depth < SCRIPTS_MAX && !invocation->is_clang; depth++)
        if (!replace_script(invocation, arena))
            break;
    const char *real = file_real_path(arena, invocation->program);
    if (real && !invocation->cache)
        invocation->cache = compiler_cache_named(real);
    invocation->is_bare = invocation->compiler == 0 && real &&
                          strcmp(path_base(real), "nvcc") == 0 && is_machine_code(real);
    read_options(invocation, arena);
    return true;
}

void invocation_free(Invocation *invocation) {
    VEC_FREE(invocation->words);
    VEC_FREE(invocation->hidden);
    VEC_FREE(invocation->response_files);
}

static void add_figure_options(const Invocation *invocation, Strings *words) {
    const char *nvcc[] = {"-Xptxas", "-v", "-Xnvlink", "-v"};
    const char *clang[] = {
        "--start-no-unused-arguments", "-Xcuda-ptxas", "-v", "-Xoffload-linker", "-v",
        "--end-no-unused-arguments"};
    if (invocation->is_nvlink)
        VEC_PUSH(*words, "-v");
    else if (invocation->is_clang)
        words_append(words, (Strings){clang, COUNT_OF(clang)}, 0, SIZE_MAX);
    else
        words_append(words, (Strings){nvcc, COUNT_OF(nvcc)}, 0,
                     invocation->request.mode == MODE_COMPILE ? 2 : SIZE_MAX);
}

Strings invocation_words(const Invocation *invocation, unsigned changes) {
    Strings given = invocation->words;
    Strings words = {0};
    for (size_t i = 0; i <= invocation->compiler; i++)
        if (!(changes & WORDS_NO_CACHE) || !compiler_cache_named(given.items[i]))
            VEC_PUSH(words, given.items[i]);
    add_figure_options(invocation, &words);
    for (size_t at = invocation->compiler + 1; at < given.count;) {
        size_t first = at;
        if (take_option(given, &at).role < ROLE_OUTPUT || !(changes & WORDS_NO_FILES))
            words_append(&words, given, first, at);
    }
    return words;
}
