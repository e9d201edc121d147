// Loops that the vectorizer would like: one that leaves early, and one that asks for it.
#include <stdio.h>

_Alignas(8) unsigned char text[64];
short samples[50];
volatile int place = 41;

int main(void) {
    text[place] = 'x';
    int found = 0;
    while (found < 64 && text[found] != 'x') found++;
    for (short i = 0; i < 50; i++) samples[i] = (short)(i * place % 23);
    short largest = 0;
#pragma clang loop vectorize_width(4)
    for (int i = 0; i < 48; i++) largest = samples[i] > largest ? samples[i] : largest;
    printf("%d %d\n", found, largest);
}
