#pragma once

#include <sys/stat.h>

#include <string_view>

// Root may write to a read-only file, and reading every file before each job would take seconds. So a file is sealed:
// the microseconds of its modification time are set to a mark, which any write replaces. The change time would not do,
// as each new hard link moves it.
namespace fatwood {

// Gives the file at `path` below `folder` the mark of `name`. Python's bytecode may hold the file's `second`.
// Where the file system keeps no such times, nothing is ever sealed, and stored files are hashed before they are used.
void seal(int folder, const char* path, time_t second, std::string_view name);

bool is_sealed(const struct stat& status, std::string_view name);

// For a file whose name in the store is not at hand: true where its time can only be that of a write.
bool was_written_since_sealing(const struct stat& status);

}  // namespace fatwood
