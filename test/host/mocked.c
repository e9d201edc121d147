// The tests that need no device, in one program built with AddressSanitizer and UndefinedBehaviorSanitizer.
#include "test/host/rig.h"

void add_tests(TCase *tests) {
    add_driver_tests(tests);
    add_fault_tests(tests);
    add_driver_graph_tests(tests);
    add_memory_tests(tests);
    add_image_tests(tests);
    add_interop_tests(tests);
    add_launch_tests(tests);
    add_ordering_tests(tests);
    add_output_tests(tests);
    add_printer_tests(tests);
    add_ptx_tests(tests);
    add_scaling_tests(tests);
}
