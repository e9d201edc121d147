#pragma once

enum split { TWO_BARRIERS, TWO_WARP_CALLS, WARP_CALL_AND_BARRIER, VOTE_AND_SHUFFLE, NO_SPLIT };

/// What one thread does to a cell, what comes between, and what another does then.
enum use { READ, WRITE, WRITE_NEXT_BYTE, ADD_ATOMICALLY };
enum between { NOTHING, BARRIER, WARP_BARRIER };
