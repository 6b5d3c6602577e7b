// Where objects, libraries and executables keep their fatbins.
#pragma once

#include "binary/fatbin.h"

// Adds those that nvcc put in an ELF file's sections. A cubin is one image, with no architecture.
bool program_fatbins(Fatbins *fatbins, Str bytes, Error *error);
// Adds those that lie among its other data, for the program to load itself.
bool program_data_fatbins(Fatbins *fatbins, Str bytes, Error *error);
// Whether it is an object of GCC's link-time optimiser that has device code.
bool program_awaits_host_link(Str bytes);
// Whether it is a cubin, or an ELF file that nvcc put device code in.
bool program_is_from_nvcc(Str bytes);
