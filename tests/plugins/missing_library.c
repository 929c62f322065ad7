/* A library that a plugin links, in a folder where the dynamic linker does not look. */
__attribute__((visibility("default"))) void from_the_missing_library(void) {}
