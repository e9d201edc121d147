#pragma once

/// Each kernel of gangs.c takes the same arguments, and has this many words of input and of output for each thread.
enum { WORDS = 8, MOST_THREADS = 256 };

/// Those that end without a failure.
#define COMPARED_KERNELS(X) \
    X(indexes) X(accesses) X(types) X(locals) X(uneven) X(exchanges) X(library) X(locks) X(through_pointers)
