// Faults of NVIDIA's assembler, which the driver shares, avoided by rewriting single instructions. They were seen in
// CUDA 13.0. Each has the program in test/programs/cases that its comment names.
#include "compiler/nvptx/nvptx.h"

#include <stdio.h>
#include <stdlib.h>

// In a replacement, $0 is the result, and $1 to $3 are the other operands.
static const struct {
    const char *opcode, *replacement;
} rewrites[] = {
    // least_short: the 16-bit negation of -32768 comes out as 32768. A subtraction from zero becomes that negation.
    {"neg.s16", "{ .reg .b32 %t; cvt.s32.s16 %t, $1; neg.s32 %t, %t; cvt.u16.u32 $0, %t; }"},
    {"abs.s16", "{ .reg .b32 %t; cvt.s32.s16 %t, $1; abs.s32 %t, %t; cvt.u16.u32 $0, %t; }"},
    {"sub.s16",
     "{ .reg .b32 %t, %u; cvt.u32.u16 %t, $1; cvt.u32.u16 %u, $2; sub.s32 %t, %t, %u; cvt.u16.u32 $0, %t; }"},
    // narrow_arguments: a byte that a call has passed or returned, when sign-extended to 16 bits, is extended to 32.
    {"ld.param.s8", "{ .reg .b32 %t; ld.param.s8 %t, $1; cvt.u16.u32 $0, %t; }"},
    {"cvt.s16.s8", "{ .reg .b32 %t; cvt.s32.s8 %t, $1; cvt.u16.u32 $0, %t; }"},
    // sign_then_bits: comparing the result with zero crashes the assembler, and does so after a lop3 as well. With only
    // one mask, it merges these three into one instruction itself.
    {"copysign.f32", "{ .reg .b32 %t; xor.b32 %t, $1, $2; and.b32 %t, %t, 0x80000000; xor.b32 $0, %t, $2; }"},
    {"copysign.f64", "{ .reg .b64 %t; xor.b64 %t, $1, $2; and.b64 %t, %t, 0x8000000000000000; xor.b64 $0, %t, $2; }"},
    // choice_by_low_half: a choice by the two values' own low halves is taken for a 32-bit minimum or maximum.
    {"selp.b64", "{ .reg .b32 %t<4>; mov.b64 {%t0, %t1}, $1; mov.b64 {%t2, %t3}, $2; selp.b32 %t0, %t0, %t2, $3; "
                 "selp.b32 %t1, %t1, %t3, $3; mov.b64 $0, {%t0, %t1}; }"},
};

enum { MAX_OPERANDS = 4, MAX_LENGTH = 255 };

struct instruction {
    char opcode[MAX_LENGTH + 1], operands[MAX_OPERANDS][MAX_LENGTH + 1];
};

static char *expand(const char *replacement, const struct instruction *instruction) {
    struct text text = {0};
    text_printf(&text, "\t");
    for (const char *c = replacement; *c; c++) {
        if (*c == '$')
            text_printf(&text, "%s", instruction->operands[*++c - '0']);
        else
            text_append(&text, c, 1);
    }
    if (text.failed) fatal("out of memory");
    return text.data;
}

/// The bits of a register of the back end's, as "%rd7", or 0 for anything else.
static unsigned register_bits(const char *name) {
    return starts_with(name, "%rd") ? 64 : starts_with(name, "%rs") ? 16 : starts_with(name, "%r") ? 32 : 0;
}

static const char *find_rewrite(const struct instruction *instruction) {
    // Only a load into a 16-bit register is at fault, and only a choice between two registers.
    if (starts_with(instruction->opcode, "ld.") && register_bits(instruction->operands[0]) != 16) return NULL;
    if (starts_with(instruction->opcode, "selp.") &&
        !(register_bits(instruction->operands[1]) && register_bits(instruction->operands[2])))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
        if (strcmp(instruction->opcode, rewrites[i].opcode) == 0) return rewrites[i].replacement;
    return NULL;
}

/// two_results: where a function returns what it has just loaded, the assembler can forget that a call changes the
/// result's register, and reuses what it computed from an earlier result. It never removes this idle permutation.
static void copy_result(struct text *copies, unsigned copy, unsigned bits) {
    if (bits == 32) text_printf(copies, "prmt.b32 %%t%u, %%t%u, 0, 0x3210; ", copy, copy);
    if (bits == 64)
        text_printf(copies,
                    "{ .reg .b32 %%u, %%v; mov.b64 {%%u, %%v}, %%t%u; prmt.b32 %%u, %%u, 0, 0x3210; "
                    "prmt.b32 %%v, %%v, 0, 0x3210; mov.b64 %%t%u, {%%u, %%v}; } ",
                    copy, copy);
}

/// packed_reals: the back end keeps reals in untyped registers. The assembler remembers that a real instruction wrote
/// one, and where a store takes only its low part, converts the value instead of cutting the bits. A copy has no type.
static char *store_through_copy(const char *line, const char *opcode) {
    unsigned stored = (unsigned)strtoul(strrchr(opcode, '.') + strlen(".b"), NULL, 10), count = 0;
    const char *rest = strchr(line, ']');
    if (!rest) return NULL;
    bool is_result = strstr(line, "[func_retval");
    struct text copies = {0}, store = {0};
    text_append(&store, line, (size_t)(rest - line));
    while (*rest) {
        size_t length = *rest == '%' ? 1 + strspn(rest + 1, IDENTIFIER_CHARACTERS) : 1;
        unsigned bits = register_bits(rest);
        if (bits > stored || (bits && is_result)) {
            text_printf(&copies, ".reg .b%u %%t%u; mov.b%u %%t%u, %.*s; ", bits, count, bits, count, (int)length, rest);
            if (is_result) copy_result(&copies, count, bits);
            text_printf(&store, "%%t%u", count++);
        } else {
            text_append(&store, rest, length);
        }
        rest += length;
    }
    if (copies.failed || store.failed) fatal("out of memory");
    char *rewritten = count ? format_text("\t{ %s%s }", copies.data, store.data + strspn(store.data, "\t")) : NULL;
    text_free(&copies);
    text_free(&store);
    return rewritten;
}

char *nvptx_avoid_assembler_faults(const char *line) {
    struct instruction instruction = {0};
    if (sscanf(line, " %255[a-z0-9.:_] %255[^,;], %255[^,;], %255[^,;], %255[^,;]", instruction.opcode,
               instruction.operands[0], instruction.operands[1], instruction.operands[2], instruction.operands[3]) < 2)
        return NULL;
    if (starts_with(instruction.opcode, "st.")) return store_through_copy(line, instruction.opcode);
    const char *replacement = find_rewrite(&instruction);
    return replacement ? expand(replacement, &instruction) : NULL;
}
