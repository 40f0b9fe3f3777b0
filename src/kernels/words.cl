// A plan's clears and copies as kernels, so that several runs can share their launches too.

KERNEL(128)
void clear_words(GLOBAL int* RESTRICT to, int words) {
    for (int word = global_id(); word < words; word += global_size()) to[word] = 0;
}

KERNEL(128)
void copy_words(GLOBAL const int* RESTRICT from, GLOBAL int* RESTRICT to, int words) {
    for (int word = global_id(); word < words; word += global_size()) to[word] = from[word];
}
