// An old name for <string.h>.
#pragma once

#include <string.h>
