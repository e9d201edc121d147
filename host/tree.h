// An ordered set, as an AVL tree whose nodes lie in the caller's objects. No call allocates, and each takes time in
// proportion to the logarithm of the set's size.
#pragma once

#include <stdint.h>

/// The caller sets `key` and `weight`, and changes neither while the node is in a tree. An object that starts with its
/// node is reached by a cast.
struct tree_node {
    uint64_t key, weight;
    uint64_t heaviest; ///< The greatest weight here and below.
    struct tree_node *children[2];
    int height;
};

/// Start from zeros.
struct tree {
    struct tree_node *root;
};

/// No node in the tree has this one's key.
void tree_insert(struct tree *tree, struct tree_node *node);

// Each of these gives NULL if there is no such node.

/// Takes out the node that has `key`.
struct tree_node *tree_remove(struct tree *tree, uint64_t key);
/// The last node whose key is not above `key`.
struct tree_node *tree_floor(const struct tree *tree, uint64_t key);
/// The first node whose key is above `key`.
struct tree_node *tree_next(const struct tree *tree, uint64_t key);
/// The first node that weighs at least `weight`.
struct tree_node *tree_first_fit(const struct tree *tree, uint64_t weight);
