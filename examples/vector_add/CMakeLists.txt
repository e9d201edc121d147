add_example(vector-add add)
