# The same project with no CMake.
CGPU_CC := $(shell pkg-config --variable=cgpu_cc cgpu)
CPPFLAGS += -I../library/include -DDIGITS_BASE=10

consumer: main.c ../library/digits.c weigh.gpu.h
	$(CC) $(CPPFLAGS) $(CFLAGS) main.c ../library/digits.c $$(pkg-config --cflags --libs cgpu) -o $@

weigh.gpu.h: weigh.c ../library/digits.c
	$(CGPU_CC) $(CPPFLAGS) $(KERNEL_FLAGS) -MMD -MP weigh.c ../library/digits.c -o $@

-include weigh.gpu.d
