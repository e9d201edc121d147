// The tests of the host API that run both with and without the sanitizers.
#pragma once

#include "test/host/checks.h"

void add_api_tests(TCase *tests);
