add_example(nbody gravity)
