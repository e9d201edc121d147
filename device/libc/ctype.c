// Comparisons are cheaper than a table in a GPU's memory, and accept any int.
#include "device/numbers/ascii.h"

#include <ctype.h>

enum { DELETE = 127 };

static bool is_between(int c, int first, int last) { return c >= first && c <= last; }

int isascii(int c) { return is_between(c, 0, DELETE); }
int isdigit(int c) { return is_between(c, '0', '9'); }
int islower(int c) { return is_between(c, 'a', 'z'); }
int isupper(int c) { return is_between(c, 'A', 'Z'); }
int isalpha(int c) { return islower(c | CASE_BIT); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isxdigit(int c) { return isdigit(c) || is_between(c | CASE_BIT, 'a', 'f'); }
int isblank(int c) { return c == ' ' || c == '\t'; }
int isspace(int c) { return is_space(c); }
int isprint(int c) { return is_between(c, ' ', '~'); }
int isgraph(int c) { return is_between(c, '!', '~'); }
int iscntrl(int c) { return isascii(c) && !isprint(c); }
int ispunct(int c) { return isgraph(c) && !isalnum(c); }
int tolower(int c) { return isupper(c) ? c + CASE_BIT : c; }
int toupper(int c) { return islower(c) ? c - CASE_BIT : c; }
