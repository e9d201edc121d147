// Lets a program in the build folder use what scripts/fetch-lavapipe.sh put there.
#pragma once

/// Adds the driver and the validation layers under `folder`, if it is the user's own, to what the Vulkan loader finds.
/// Variables that are already set stay as they are. Call it before any thread starts.
void lavapipe_offer(const char *folder);
