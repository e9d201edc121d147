#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 2048 };

// Fixed storage, so that running out of memory can be reported too.
static _Thread_local char latest_message[MESSAGE_SIZE];
static _Thread_local int latest_vendor_code;

void gpu_error_record_(int vendor_code, const char *format, ...) {
    char message[MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(latest_message, message, sizeof message);
    latest_vendor_code = vendor_code;
}

const char *gpu_error_message(void) { return latest_message; }

int gpu_error_vendor_code(void) { return latest_vendor_code; }
