// Character classes in the "C" locale. Any int is a valid argument, and only ASCII is in a class.
#pragma once

int isalnum(int) __attribute__((__const__));
int isalpha(int) __attribute__((__const__));
int isascii(int) __attribute__((__const__));
int isblank(int) __attribute__((__const__));
int iscntrl(int) __attribute__((__const__));
int isdigit(int) __attribute__((__const__));
int isgraph(int) __attribute__((__const__));
int islower(int) __attribute__((__const__));
int isprint(int) __attribute__((__const__));
int ispunct(int) __attribute__((__const__));
int isspace(int) __attribute__((__const__));
int isupper(int) __attribute__((__const__));
int isxdigit(int) __attribute__((__const__));
int tolower(int) __attribute__((__const__));
int toupper(int) __attribute__((__const__));
