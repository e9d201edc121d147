// Blocks of up to a page. A page holds blocks of one size class until its last one is freed.
//
// Adding to a page's count reserves that many slots and keeps the page in its class; the bitmap then says which slots.
// A thread that finds it has added too much, or to a page that has just changed hands, takes the surplus back as a
// free would. A page with room is always in a cursor or in its class's index.
#include "device/memory/pages.h"

// A cursor's entry is a page plus one, or NO_ENTRY. A thread's own entry may also say that the heap is full.
#define NO_ENTRY UINT32_C(0)
#define EXHAUSTED UINT32_MAX

static inline INLINE uint32_t *shard_cursor(const struct heap *heap, uint32_t shard, uint32_t size_class) {
    return heap->words +
           (heap->layout.cursors + (shard & (heap->layout.shard_count - 1)) * HEAP_CLASSES + size_class - 1);
}

static inline INLINE uint32_t page_capacity(const struct heap *heap, uint32_t size_class) {
    return page_size(heap) / heap_class_size(size_class);
}

/// __cgpu_target_group, restricted to as many lanes as a bitmap word has bits.
static inline INLINE uint64_t narrow_group(uint32_t key) {
    return __cgpu_target_group(key * (GPU_MAX_WARP_SIZE / WORD_BITS) + __cgpu_target_lane_id() / WORD_BITS);
}

/// Sets or clears `bits`, whose lowest stands for `slot`. Returns those that were set before.
static inline INLINE uint32_t change_slots(const struct heap *heap, uint32_t page, uint32_t slot, uint32_t bits,
                                           bool set) {
    uint32_t *word = page_bitmap(heap, page) + slot / WORD_BITS;
    uint64_t span = (uint64_t)bits << slot % WORD_BITS;
    uint32_t low = (uint32_t)span, high = (uint32_t)(span >> WORD_BITS);
    low = set ? gpu_atomic_or(word, low) : gpu_atomic_and(word, ~low);
    if (high) high = set ? gpu_atomic_or(word + 1, high) : gpu_atomic_and(word + 1, ~high);
    return (uint32_t)((low | (uint64_t)high << WORD_BITS) >> slot % WORD_BITS) & bits;
}

/// Takes `count` from a page's count. Lists the page if that gave it room, and frees it if that was all.
static inline INLINE void leave_page(const struct heap *heap, uint32_t page, uint32_t count) {
    uint32_t old = gpu_atomic_sub(page_state(heap, page), count), state = old - count, kind = heap_state_kind(old);
    if (kind == HEAP_FREE || kind == HEAP_RUN) return;
    bool freed = heap_state_count(state) == 0 && gpu_atomic_cas(page_state(heap, page), state, 0) == state;
    if (freed) index_refresh_page(HEAP_FREE, page);
    if (freed || (state_serves(heap, state, kind) && !state_serves(heap, old, kind))) index_refresh_page(kind, page);
}

/// The last resort: a page that another shard is filling, or NO_PAGE.
static inline INLINE uint32_t find_in_cursors(const struct heap *heap, uint32_t size_class) {
    enum { BATCH = 8 }; // Loads in flight at once.
    uint32_t found = NO_PAGE;
    for (uint32_t shard = 0; shard < heap->layout.shard_count && found == NO_PAGE; shard += BATCH) {
        uint32_t pages[BATCH], states[BATCH];
        GPU_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) pages[i] = gpu_atomic_load(shard_cursor(heap, shard + i, size_class));
        GPU_UNROLL
        for (uint32_t i = 0; i < BATCH; i++) {
            pages[i] -= pages[i] != NO_ENTRY;
            states[i] = gpu_atomic_load(page_state(heap, pages[i]));
        }
        GPU_UNROLL
        for (uint32_t i = 0; i < BATCH; i++)
            if (state_serves(heap, states[i], size_class)) found = pages[i];
    }
    return found;
}

/// The entry to try after `entry` failed `waiting` lanes. A shard's threads each propose a page, and all follow the
/// proposal that reaches the cursor first: so together they open one page, and none waits for its proposer.
static NOINLINE uint32_t next_entry(uint32_t size_class, uint32_t entry, uint32_t waiting) {
    struct heap heap = heap_open();
    uint32_t *cursor = shard_cursor(&heap, block_number(), size_class);
    bool shares = waiting < page_capacity(&heap, size_class);
    uint32_t current = shares ? gpu_atomic_load(cursor) : entry;
    if (current != entry) return current;

    uint32_t seed = thread_seed() + (entry << 16);
    uint32_t page = __cgpu_heap_find(size_class, seed);
    if (page == NO_PAGE) page = __cgpu_heap_find(HEAP_FREE, seed);
    if (page == NO_PAGE) page = find_in_cursors(&heap, size_class);
    if (page == NO_PAGE) return EXHAUSTED;
    if (!shares) return page + 1;

    if (entry != NO_ENTRY && page_serves(&heap, entry - 1, size_class)) return entry;
    current = gpu_atomic_cas(cursor, entry, page + 1);
    if (current != entry) return current;
    if (entry != NO_ENTRY) index_refresh_page(size_class, entry - 1);
    return page + 1;
}

/// What a group's leader got from a page.
struct reservation {
    uint32_t first, count; ///< The slots to try first, and how many are reserved.
    uint32_t taken;        ///< Bit n says that slot `first + n` was live, so that its lane must find another.
    uint32_t surplus;      ///< To take back from the page's count.
    bool claimed;          ///< The page was free.
};

/// Has no loop, since a group is waiting to share the result.
static inline INLINE struct reservation reserve(const struct heap *heap, uint32_t page, uint32_t size_class,
                                                uint32_t wanted, bool may_claim) {
    struct reservation got = {0};
    uint32_t state = gpu_atomic_load(page_state(heap, page));
    if (may_claim && heap_state_kind(state) == HEAP_FREE) {
        uint32_t seen = gpu_atomic_cas(page_state(heap, page), state, state + (size_class << HEAP_KIND_SHIFT) + wanted);
        got.claimed = seen == state;
        state = got.claimed ? state + (size_class << HEAP_KIND_SHIFT) : seen;
    }
    if (!got.claimed) {
        if (!state_serves(heap, state, size_class)) return got;
        state = gpu_atomic_add(page_state(heap, page), wanted);
    }
    if (state_serves(heap, state, size_class)) {
        got.first = heap_state_count(state);
        uint32_t room = page_capacity(heap, size_class) - got.first;
        got.count = wanted < room ? wanted : room;
        got.taken = change_slots(heap, page, got.first, UINT32_MAX >> (WORD_BITS - got.count), true);
    }
    got.surplus = wanted - got.count;
    return got;
}

static NOINLINE void finish_reservation(uint32_t page, uint32_t size_class, uint32_t surplus, bool claimed) {
    struct heap heap = heap_open();
    if (surplus) leave_page(&heap, page, surplus);
    if (!claimed) return;
    index_refresh_page(HEAP_FREE, page);
    if (gpu_atomic_load(shard_cursor(&heap, block_number(), size_class)) != page + 1 &&
        page_serves(&heap, page, size_class))
        index_refresh_page(size_class, page);
}

/// Takes a slot, looking from `slot` on. The caller's reservation means that there is always one to find.
static NOINLINE uint32_t find_slot(uint32_t page, uint32_t size_class, uint32_t slot) {
    struct heap heap = heap_open();
    uint32_t last = page_capacity(&heap, size_class) - 1, seed = thread_seed();
    for (uint32_t word = slot / WORD_BITS;; word = word < last / WORD_BITS ? word + 1 : 0) {
        uint32_t *bits = page_bitmap(&heap, page) + word, live = gpu_atomic_load(bits);
        for (uint32_t open; (open = ~live & bits_through(word, last));) {
            uint32_t position = nth_bit(open, choose(&seed, (uint32_t)__builtin_popcount(open)));
            live = gpu_atomic_or(bits, bit_of(position));
            if (!(live & bit_of(position))) return word * WORD_BITS + position;
        }
    }
}

// No fence here: free releases, and a block's first use is a store whose address depends on the atomic that saw that.
void *__cgpu_heap_allocate_small(uint32_t size) {
    enum { COUNT_SHIFT = 16 };
    struct heap heap = heap_open();
    uint32_t size_class = heap_class_of(size);
    uint32_t entry = gpu_atomic_load(shard_cursor(&heap, block_number(), size_class));
    for (bool retrying = false;; retrying = true) {
        uint64_t group = narrow_group(2 * size_class + retrying);
        uint32_t leader = (uint32_t)__builtin_ctzll(group), wanted = (uint32_t)__builtin_popcountll(group);
        uint32_t rank = (uint32_t)__builtin_popcountll(group & ((UINT64_C(1) << __cgpu_target_lane_id()) - 1));
        struct reservation got = {0};
        // A cursor left over from a fuller heap must not pin a page far up in it.
        if (rank == 0 && entry != NO_ENTRY && entry != EXHAUSTED)
            got = reserve(&heap, entry - 1, size_class, wanted, retrying || entry <= page_window(&heap));
        entry = __cgpu_target_group_shuffle(group, entry, leader);
        uint32_t slots = __cgpu_target_group_shuffle(group, got.first | got.count << COUNT_SHIFT, leader);
        uint32_t taken = __cgpu_target_group_shuffle(group, got.taken, leader);

        if (entry == EXHAUSTED) return NULL;
        if (got.surplus || got.claimed) finish_reservation(entry - 1, size_class, got.surplus, got.claimed);
        uint32_t count = slots >> COUNT_SHIFT, slot = (uint16_t)slots + rank;
        if (rank < count) {
            if (taken & bit_of(rank)) slot = find_slot(entry - 1, size_class, slot);
            return page_memory(&heap, entry - 1) + slot * heap_class_size(size_class);
        }
        // The first lane left over looks for a page, and leads the rest in the next round.
        if (rank == count) entry = next_entry(size_class, entry, wanted - count);
    }
}

bool __cgpu_heap_free_small(uint32_t page, uint32_t slot) {
    struct heap heap = heap_open();
    // Lanes whose slots are spaced as they are, as malloc deals them out, have their own mask for the bits to clear.
    // A checked build must know which thread made a bad call, so there each goes alone.
    // One key stands for both the page and the spacing: between two group calls, lanes could diverge and reconverge.
    enum { SPACINGS = (1 << HEAP_MAX_PAGE_SHIFT) / HEAP_GRANULE + GPU_MAX_WARP_SIZE };
    enum { KEYED_PAGES = UINT32_MAX / (GPU_MAX_WARP_SIZE / WORD_BITS) / SPACINGS };
    uint32_t lane = __cgpu_target_lane_id(), bits = 1;
    if (!__cgpu_is_checked() && page < KEYED_PAGES) {
        uint64_t group = narrow_group(page * SPACINGS + slot + GPU_MAX_WARP_SIZE - 1 - lane);
        if (lane != (uint32_t)__builtin_ctzll(group)) return true;
        bits = (uint32_t)(group >> lane);
    }
    uint32_t live = change_slots(&heap, page, slot, bits, false);
    if (live) leave_page(&heap, page, (uint32_t)__builtin_popcount(live));
    return live == bits;
}
