#ifndef __clang_analyzer__ // The library is not ours to lint.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image_write.h>
