add_example(print-and-assert roots)
