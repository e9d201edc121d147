// From the program to the output.
#pragma once

#include "compiler/program.h"

/// Runs the link stages and the target, for each image that the options ask for. Returns them in that order.
gpu_image *make_images(struct program *program);

/// Appends a C header that embeds the bundle and has a typed launcher for each kernel.
void write_header(const struct program *program, gpu_image bundle, struct text *header);
