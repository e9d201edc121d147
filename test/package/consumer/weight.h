#pragma once

#define WEIGHT 2
