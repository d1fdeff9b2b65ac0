// Reads input files and replaces output files.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace command {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

/// Throws the error in `errno` for the file `name` unless `has_succeeded`.
inline void require_success(bool has_succeeded, const std::string& name) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category(), name);
}

inline std::string get_input_name(const std::string& path) {
  return path == "-" ? "<stdin>" : path;
}

/// The contents of `path`, or of standard input if `path` is `-`.
inline std::string read_file(const std::string& path) {
  if (path == "-" && isatty(STDIN_FILENO) != 0) {
    throw std::runtime_error("no input: name a file, or redirect standard input");
  }
  const File file(path == "-" ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* const stream = path == "-" ? stdin : file.get();
  require_success(stream != nullptr, path);
  std::string contents;
  if (struct stat status{}; fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode)) {
    contents.reserve(static_cast<std::size_t>(status.st_size));
  }
  std::array<char, 1 << 16> buffer{};
  while (std::feof(stream) == 0) {
    contents.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream));
    require_success(std::ferror(stream) == 0, get_input_name(path));
  }
  return contents;
}

inline void write_stream(std::FILE* stream, std::string_view contents, const std::string& name) {
  require_success(stream != nullptr &&
                      std::fwrite(contents.data(), 1, contents.size(), stream) == contents.size() &&
                      std::fflush(stream) == 0,
                  name);
}

/// Writes to standard output if `path` is `-`. A regular file is replaced by renaming a temporary
/// one, and keeps its permissions; a symbolic link to it stays a link.
inline void write_file(const std::string& path, std::string_view contents) {
  if (path == "-") {
    write_stream(stdout, contents, "<stdout>");
    return;
  }
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) {
    write_stream(File(std::fopen(path.c_str(), "wb")).get(), contents, path);
    return;
  }
  require_success(!exists || access(path.c_str(), W_OK) == 0, path);
  const mode_t creation_mask = umask(0);
  umask(creation_mask);
  const std::filesystem::path target = std::filesystem::weakly_canonical(path);
  std::string temporary_path = target.parent_path() / ".blockfreq-XXXXXX";
  const int descriptor = mkstemp(temporary_path.data());
  require_success(descriptor >= 0, path);
  try {
    const File file(fdopen(descriptor, "wb"));
    write_stream(file.get(), contents, path);
    require_success(
        fchmod(descriptor, exists ? status.st_mode & 0777 : 0666 & ~creation_mask) == 0 &&
            fsync(descriptor) == 0 && std::rename(temporary_path.c_str(), target.c_str()) == 0,
        path);
  } catch (...) {
    unlink(temporary_path.c_str());
    throw;
  }
}

}  // namespace command
