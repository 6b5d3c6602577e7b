// Unpacks and reads the images of one file, in parallel, and adds them to a Build in order.
#pragma once

#include "binary/fatbin.h"

enum {
    IMAGE_WORKERS_MAX = 8
};

typedef struct {
    Unpacker unpacker;
    Arena arena;
    size_t failed; // the first image that it could not read, plus one
    Error error;
} ImageWorker;

// Zeroed, then given its Build and what else applies. It keeps buffers from one file to the next.
typedef struct {
    Build *build;
    const char *path;    // of the file, if it can be read again
    ImageVisitor *visit; // if it is set, it gets the images and the Build does not
    void *context;
    size_t next_module, next_number;
    uint64_t unpacked;
    ImageWorker workers[IMAGE_WORKERS_MAX];
} ImageReader;

// `member` names the file. A cubin on its own is an image with no architecture.
// With `by_identifier`, a kernel's source is the one that its image names, if it names one.
bool images_read(ImageReader *reader, const Fatbins *fatbins, const char *member,
                 bool by_identifier, Error *error);
void images_free(ImageReader *reader);

// Makes the text of an entry that was read elsewhere the Build's. Its arrays stay where they are.
void images_intern(const Build *build, Kernel *kernel);
