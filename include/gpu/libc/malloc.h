// An old place for the malloc family.
#pragma once

#include <stdlib.h>
