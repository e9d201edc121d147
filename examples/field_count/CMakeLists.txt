add_example(field-count fields)
