// The ordered set and the allocator built on it, against plain arrays.
#include "host/vulkan/memory/spans.h"
#include "test/host/rig.h"
#include "test/support/random.h"

enum { PLACES = 232, ROUNDS = 20000 };

static struct tree_node nodes[PLACES];
static bool present[PLACES];

static struct tree_node *search(int from, int step, uint64_t weight) {
    for (int key = from; key >= 0 && key < PLACES; key += step)
        if (present[key] && nodes[key].weight >= weight) return &nodes[key];
    return NULL;
}

/// Gives the true height.
static int require_balance(const struct tree_node *node) {
    if (!node) return 0;
    int left = require_balance(node->children[0]), right = require_balance(node->children[1]);
    if (left > right + 1 || right > left + 1) ck_abort_msg("subtrees of heights %d and %d", left, right);
    return 1 + (left > right ? left : right);
}

START_TEST(a_tree_answers_as_an_array_does) {
    struct tree tree = {0};
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        // Keys in order first, which is the worst for balance.
        int key = round < 2 * PLACES ? round % PLACES : (int)random_below(&seed, PLACES);
        bool agrees = tree_remove(&tree, (uint64_t)key) == (present[key] ? &nodes[key] : NULL);
        present[key] = !present[key];
        nodes[key] = (struct tree_node){.key = (uint64_t)key, .weight = random_below(&seed, 1000)};
        if (present[key]) tree_insert(&tree, &nodes[key]);
        int asked = (int)random_below(&seed, PLACES);
        uint64_t weight = 900 + random_below(&seed, 101);
        if (!agrees || tree_floor(&tree, (uint64_t)asked) != search(asked, -1, 0) ||
            tree_next(&tree, (uint64_t)asked) != search(asked + 1, 1, 0) ||
            tree_first_fit(&tree, weight) != search(0, 1, weight))
            ck_abort_msg("they differ in round %d", round);
        require_balance(tree.root);
    }
}

enum { FIRST_PLACE = 5, OWNERS = 40, MOST_PLACES = 16 };

/// Zero for a free place.
static int owner_of[PLACES];

static uint64_t run_length(uint64_t place) {
    uint64_t end = place;
    while (end < PLACES && owner_of[end] == owner_of[place]) end++;
    return end - place;
}

/// Where the owner's first run of at least `size` starts, or PLACES.
static uint64_t find_run(int owner, uint64_t size) {
    uint64_t place = FIRST_PLACE;
    while (place < PLACES && (owner_of[place] != owner || run_length(place) < size)) place++;
    return place;
}

static void take_or_release(struct spans *spans, int owner, uint64_t size) {
    uint64_t offset = find_run(owner, 1), gap = find_run(0, size);
    if ((size <= spans_largest_gap(spans)) != (gap < PLACES)) ck_abort_msg("wrong about room for %d", (int)size);
    if (offset < PLACES) {
        size = run_length(offset);
        spans_release(spans, offset, size);
        owner = 0;
    } else {
        if (gap == PLACES) return;
        REQUIRE_OK(spans_take(spans, size, &offset));
        if (offset != gap) ck_abort_msg("took %d, and the first fit is %d", (int)offset, (int)gap);
    }
    for (uint64_t place = FIRST_PLACE; place < PLACES; place++)
        if (place >= offset && place < offset + size) owner_of[place] = owner;
}

START_TEST(spans_take_the_first_fit_and_join_their_gaps) {
    struct spans spans;
    spans_start(&spans, FIRST_PLACE, PLACES - FIRST_PLACE);
    uint64_t seed = 2;
    for (int round = 0; round < ROUNDS; round++) {
        take_or_release(&spans, 1 + (int)random_below(&seed, OWNERS), 1 + random_below(&seed, MOST_PLACES));
        uint64_t place = random_below(&seed, PLACES), size = 1 + random_below(&seed, MOST_PLACES);
        if (spans_hold(&spans, place, size) != (owner_of[place] && size <= run_length(place)))
            ck_abort_msg("they differ in round %d", round);
    }
    for (int owner = 1; owner <= OWNERS; owner++) {
        ck_assert(spans_are_empty(&spans) == (find_run(0, PLACES - FIRST_PLACE) < PLACES));
        if (find_run(owner, 1) < PLACES) take_or_release(&spans, owner, 1);
    }
    ck_assert(spans_are_empty(&spans) && spans_largest_gap(&spans) == PLACES - FIRST_PLACE);
    spans_free(&spans);
}

void add_ordering_tests(TCase *tests) {
    tcase_add_test(tests, a_tree_answers_as_an_array_does);
    tcase_add_test(tests, spans_take_the_first_fit_and_join_their_gaps);
}
