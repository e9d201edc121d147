#include "tools/cgpu-cc/spirv/hub.h"

#include "tools/cgpu-cc/spirv/carry.h"

enum { START };

struct hub open_hub(LLVMBasicBlockRef block, unsigned slot_count) {
    LLVMValueRef function = LLVMGetBasicBlockParent(block);
    struct hub hub = {.place = add_variable(function, word_type()),
                      .place_count = START + 1,
                      .slots = add_slot_variables(function, slot_count),
                      .slot_count = slot_count};
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first) || LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
    cut_before(first);
    hub.header = new_block();
    hub.latch = new_block();
    write_variable(hub.place, ir_i32(START));
    clear_slots(&hub, 0, slot_count);
    LLVMValueRef entrance = LLVMBuildBr(here(), hub.header);
    place_at_end(hub.header);
    hub.dispatch = LLVMBuildSwitch(here(), read_variable(hub.place), block, 0);
    place_before(entrance);
    return hub;
}

LLVMValueRef add_place(struct hub *hub, LLVMBasicBlockRef block) {
    LLVMValueRef place = ir_i32(hub->place_count++);
    LLVMAddCase(hub->dispatch, place, block);
    return place;
}

void go_to_place(const struct hub *hub, LLVMValueRef place) {
    write_variable(hub->place, place);
    LLVMBuildBr(here(), hub->latch);
}

void clear_slots(const struct hub *hub, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) write_variable(hub->slots[i], LLVMGetUndef(word_type()));
}
