#include "host/tree.h"

#include <stddef.h>

enum { LEFT, RIGHT };

static int height_of(const struct tree_node *node) { return node ? node->height : 0; }

static struct tree_node *measure(struct tree_node *node) {
    node->height = 1;
    node->heaviest = node->weight;
    for (int side = LEFT; side <= RIGHT; side++) {
        const struct tree_node *child = node->children[side];
        if (child && child->height >= node->height) node->height = child->height + 1;
        if (child && child->heaviest > node->heaviest) node->heaviest = child->heaviest;
    }
    return node;
}

// These take a subtree, and give back its new root.

static struct tree_node *raise_child(struct tree_node *node, int side) {
    struct tree_node *child = node->children[side];
    node->children[side] = child->children[!side];
    child->children[!side] = measure(node);
    return measure(child);
}

static struct tree_node *balance(struct tree_node *node) {
    int side = height_of(node->children[RIGHT]) > height_of(node->children[LEFT]);
    struct tree_node *taller = node->children[side];
    if (!taller || taller->height < height_of(node->children[!side]) + 2) return measure(node);
    struct tree_node *inner = taller->children[!side];
    if (inner && inner->height > height_of(taller->children[side])) node->children[side] = raise_child(taller, !side);
    return raise_child(node, side);
}

static struct tree_node *insert(struct tree_node *node, struct tree_node *added) {
    if (!node) return measure(added);
    int side = added->key > node->key;
    node->children[side] = insert(node->children[side], added);
    return balance(node);
}

static struct tree_node *take_first(struct tree_node *node, struct tree_node **taken) {
    *taken = node;
    if (!node->children[LEFT]) return node->children[RIGHT];
    node->children[LEFT] = take_first(node->children[LEFT], taken);
    return balance(node);
}

static struct tree_node *take(struct tree_node *node, uint64_t key, struct tree_node **taken) {
    if (!node) return NULL;
    if (key != node->key) {
        int side = key > node->key;
        node->children[side] = take(node->children[side], key, taken);
        return balance(node);
    }
    *taken = node;
    if (!node->children[RIGHT]) return node->children[LEFT];
    struct tree_node *next, *rest = take_first(node->children[RIGHT], &next);
    next->children[LEFT] = node->children[LEFT];
    next->children[RIGHT] = rest;
    return balance(next);
}

void tree_insert(struct tree *tree, struct tree_node *node) {
    node->children[LEFT] = node->children[RIGHT] = NULL;
    tree->root = insert(tree->root, node);
}

struct tree_node *tree_remove(struct tree *tree, uint64_t key) {
    struct tree_node *taken = NULL;
    tree->root = take(tree->root, key, &taken);
    return taken;
}

/// The nearest node on one side of `key`, where a node that has the key counts as on the left.
static struct tree_node *neighbor(const struct tree *tree, uint64_t key, int wanted_side) {
    struct tree_node *nearest = NULL;
    for (struct tree_node *node = tree->root; node;) {
        int side = node->key > key;
        if (side == wanted_side) nearest = node;
        node = node->children[!side];
    }
    return nearest;
}

struct tree_node *tree_floor(const struct tree *tree, uint64_t key) { return neighbor(tree, key, LEFT); }

struct tree_node *tree_next(const struct tree *tree, uint64_t key) { return neighbor(tree, key, RIGHT); }

struct tree_node *tree_first_fit(const struct tree *tree, uint64_t weight) {
    struct tree_node *node = tree->root;
    while (node && node->heaviest >= weight) {
        struct tree_node *left = node->children[LEFT];
        if (left && left->heaviest >= weight)
            node = left;
        else if (node->weight >= weight)
            return node;
        else
            node = node->children[RIGHT];
    }
    return NULL;
}
