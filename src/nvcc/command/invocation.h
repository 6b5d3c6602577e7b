// A command line that runs nvcc. Only what nvcc's driver does by itself is read from it; what
// reaches the compilers is read from the plan.
#pragma once

#include "base/words.h"
#include "nvcc/command/options.h"

typedef enum {
    CACHE_NONE,
    CACHE_CCACHE,
    CACHE_SCCACHE,
} CompilerCache;

typedef enum {
    DEPENDS_NONE,
    DEPENDS_ALL,  // -MD
    DEPENDS_USER, // -MMD
} Depends;

typedef struct {
    Strings words;          // with a script that only runs nvcc replaced by its command
    size_t compiler;        // the index of nvcc among them
    const char *program;    // its file
    CompilerCache cache;    // among the words before it, or behind a link named nvcc
    bool is_clang;          // in nvcc's place
    bool is_nvlink;         // with is_clang: nvlink alone, as CMake links clang's relocatable code
    bool is_bare;           // no wrapper stands before nvcc or in its place
    Strings hidden;         // the options in response files and NVCC_*_FLAGS
    Strings response_files; // nvcc's own
    Request request;
    const char *output; // NULL if it is not named
    int64_t threads;    // -1 if it is not given
    bool needs_driver;  // has an option that only nvcc itself can carry out
    bool names_compression;
    Depends depends;
    const char *depend_target;
    bool depend_phonies;
} Invocation;

// The variables through which nvcc takes options, then NULL.
extern const char *const nvcc_variables[];

CompilerCache compiler_cache_named(const char *path);
// Whether a command of any compiler has a CUDA source.
bool words_name_cuda(Strings words);
// Appends the files that a command of any compiler or assembler takes options from.
void words_response_files(Arena *arena, Strings words, Strings *files);
// False if `words` run no nvcc, nvlink or clang on CUDA. Call invocation_free either way.
bool invocation_parse(Invocation *invocation, Arena *arena, Strings words);
void invocation_free(Invocation *invocation);
// Its words, with those of each response file in that file's place. Free them.
Strings invocation_expanded(const Invocation *invocation, Arena *arena);

typedef enum {
    WORDS_AS_GIVEN = 0,
    WORDS_NO_CACHE = 1 << 0,
    WORDS_NO_FILES = 1 << 1, // without the options that say what files to write
} WordsChange;

// The command, with the options that make ptxas and nvlink give their figures. Free it.
Strings invocation_words(const Invocation *invocation, unsigned changes);
