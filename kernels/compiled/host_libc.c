// These definitions take the place of the C library's within an instrument's compiled code. They let psim
// keep track of its memory and its files, give it random numbers that follow the seed, and start no programs.
// Each is weak, so that a user's own takes its place.
#include <fcntl.h>

#include "kernels/compiled/host.h"

#define WEAK __attribute__((weak))

WEAK FILE *stdout, *stderr;

WEAK void* malloc(size_t bytes) { return psim->reallocate(psim, NULL, MAX(bytes, 1)); }
WEAK void* calloc(size_t count, size_t bytes) {
  return bytes && count > SIZE_MAX / bytes ? NULL : malloc(count * bytes);
}
WEAK void* realloc(void* block, size_t bytes) { return psim->reallocate(psim, block, MAX(bytes, 1)); }
WEAK void free(void* block) {
  if (block) psim->reallocate(psim, block, 0);
}
WEAK char* strdup(const char* text) { return strcpy(malloc(strlen(text) + 1), text); }

// The C library's own keeps its place in one variable for all threads.
WEAK char* strtok(char* text, const char* separators) {
  static char* rest;
  return strtok_r(text, separators, &rest);
}

WEAK int vprintf(const char* format, va_list values) { return vfprintf(stdout, format, values); }
WEAK int printf(const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vfprintf(stdout, format, values);
  va_end(values);
  return length;
}
WEAK int puts(const char* text) { return fprintf(stdout, "%s\n", text); }
WEAK int putchar(int character) { return fputc(character, stdout); }

WEAK void exit(int status) {
  psim->exit(psim, status);
  __builtin_unreachable();
}
WEAK void _exit(int status) { exit(status); }
WEAK void _Exit(int status) { exit(status); }

WEAK int rand(void) { return (int)(psim_uniform() * (RAND_MAX + 1.0)); }
WEAK double drand48(void) { return psim_uniform(); }
WEAK void srand(unsigned seed) {}
long psim_random(void) { return (long)(psim_uniform() * (MC_RAND_MAX + 1.0)); }

WEAK time_t time(time_t* copy) {
  struct timeval now = {psim->fixed_time};
  if (now.tv_sec == 0) gettimeofday(&now, NULL);
  if (copy) *copy = now.tv_sec;
  return now.tv_sec;
}

WEAK FILE* fopen(const char* name, const char* mode) { return name ? psim->open(psim, name, mode) : NULL; }
WEAK FILE* fopen64(const char* name, const char* mode) { return fopen(name, mode); }
WEAK int fclose(FILE* file) { return psim->close(psim, file); }
WEAK FILE* freopen(const char* name, const char* mode, FILE* file) { return fclose(file), fopen(name, mode); }
WEAK int open(const char* name, int flags, ...) {
  FILE* file = fopen(name, flags & O_TRUNC ? "w+" : (flags & O_ACCMODE) == O_RDONLY ? "r" : "a+");
  return file ? dup(fileno(file)) : -1;
}
WEAK int creat(const char* name, mode_t mode) { return open(name, O_WRONLY | O_TRUNC); }
WEAK int stat(const char* name, struct stat* status) {
  return fstatat(AT_FDCWD, psim->find(psim, name), status, 0);
}
WEAK int access(const char* name, int mode) { return faccessat(AT_FDCWD, psim->find(psim, name), mode, 0); }
WEAK int rename(const char* from, const char* to) { return psim->rename(psim, from, to); }
WEAK int remove(const char* name) { return rename(name, NULL); }
WEAK int unlink(const char* name) { return remove(name); }
WEAK int mkdir(const char* name, mode_t mode) { return 0; }

#define DECLINED(type, failure, name, ...) \
  WEAK type name(__VA_ARGS__) { return psim->decline(psim, #name), errno = EPERM, failure; }
DECLINED(int, -1, system, const char* command)
DECLINED(FILE*, NULL, popen, const char* command, const char* mode)
DECLINED(pid_t, -1, fork, void)
DECLINED(int, -1, execl, const char* path, const char* argument, ...)
DECLINED(int, -1, execlp, const char* path, const char* argument, ...)
DECLINED(int, -1, execv, const char* path, char* const arguments[])
DECLINED(int, -1, execvp, const char* path, char* const arguments[])
DECLINED(int, -1, execve, const char* path, char* const arguments[], char* const variables[])
DECLINED(int, -1, chdir, const char* path)
DECLINED(int, -1, rmdir, const char* path)
