// Assembly with no text hides values from the optimizer. Once that has run, each output is simply the input that is
// tied to it, and no target has to make sense of a constraint: "r" has 32 bits in PTX, and "g" means nothing to AMD.
//
//     %b = call i64 asm "", "=r,0"(i64 %a)      ->      %b is %a
#include "compiler/ir/builder.h"
#include "compiler/passes/lowering.h"

#include <ctype.h>
#include <stdlib.h>

bool is_empty_assembly(LLVMValueRef instruction) {
    LLVMValueRef assembly = LLVMIsACallInst(instruction) ? LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) : NULL;
    if (!assembly) return false;
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    while (length && isspace((unsigned char)text[length - 1])) length--;
    return length == 0;
}

/// An output is a part of the call's result or, where its constraint has a star, goes through a pointer.
struct output {
    LLVMValueRef pointer, value;
    LLVMTypeRef pointee;
};

static struct output indirect_output(LLVMValueRef call, unsigned operand) {
    LLVMAttributeRef pointee = LLVMGetCallSiteEnumAttribute(call, operand + 1, ir_attribute_kind("elementtype"));
    return (struct output){.pointer = LLVMGetOperand(call, operand), .pointee = LLVMGetTypeAttributeValue(pointee)};
}

static LLVMValueRef reinterpret(LLVMValueRef value, LLVMTypeRef type) {
    if (!value) return LLVMConstNull(type);
    if (is_aggregate(type) && LLVMGetTypeKind(type) != LLVMVectorTypeKind)
        return value; // It came as an integer of its size.
    return LLVMTypeOf(value) == type ? value : build_from_bits(build_bits(value), type);
}

static LLVMValueRef pass_through(LLVMValueRef call) {
    size_t length, count = 0;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    struct strings constraints = split_at_commas(format_text("%.*s", (int)length, text));
    struct output *outputs = allocate(constraints.count, sizeof *outputs);
    for (unsigned i = 0, operand = 0; i < constraints.count; i++) {
        const char *constraint = constraints.items[i];
        if (*constraint == '=' && strchr(constraint, '*'))
            outputs[count++] = indirect_output(call, operand++);
        else if (*constraint == '=')
            count++;
        else if (isdigit((unsigned char)*constraint))
            outputs[strtoul(constraint, NULL, 10)].value = LLVMGetOperand(call, operand++);
        else
            operand++;
    }
    LLVMTypeRef type = LLVMTypeOf(call);
    bool has_several = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    LLVMValueRef result = has_several ? LLVMGetPoison(type) : NULL;
    for (unsigned i = 0, field = 0; i < count; i++) {
        struct output output = outputs[i];
        if (output.pointer && output.value)
            LLVMBuildStore(builder(), reinterpret(output.value, output.pointee), output.pointer);
        if (output.pointer) continue;
        LLVMValueRef value = reinterpret(output.value, has_several ? member_type(type, field) : type);
        result = has_several ? LLVMBuildInsertValue(builder(), result, value, field++, "") : value;
    }
    return result;
}

void remove_empty_assembly(LLVMModuleRef module, bool keeps_barriers) {
    FOR_EACH_IN_MODULE(call, module) {
        if (!is_empty_assembly(call)) continue;
        if (keeps_barriers && !LLVMGetNumArgOperands(call) && LLVMTypeOf(call) == ir_void_type()) continue;
        insert_before(call);
        size_t length;
        const char *constraints = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
        if (keeps_barriers && strstr(format_text("%.*s", (int)length, constraints), "~{memory}"))
            build_assembly(ir_void_type(), "", "~{memory}", NULL, 0);
        ir_replace(call, pass_through(call));
    }
}
