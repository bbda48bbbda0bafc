#include "src/sites/compile_flags.hpp"

#include <wordexp.h>

#include <optional>
#include <sstream>
#include <stdexcept>

#include "src/io/json.hpp"
#include "src/io/open_file.hpp"
#include "src/io/strings.hpp"
#include "src/io/text_stream.hpp"

namespace cli::sites {
namespace {

constexpr int max_option_files = 100;

/// A shell's operators, as in `a && b`, come out as words or within them, and nothing is run.
std::vector<std::string> words_of(const std::string& line) {
  std::string command;
  char quote = 0;
  bool is_escaped = false;
  for (const char c : line) {
    if (!is_escaped && (quote == 0 ? c == '"' || c == '\'' : c == quote))
      quote = quote == 0 ? c : '\0';
    if (!is_escaped && quote == 0 && holds("|&;<>(){}", {&c, 1})) command += '\\';
    command += c == '\n' || c == '\r' ? ' ' : c;
    is_escaped = !is_escaped && c == '\\' && quote != '\'';
  }
  wordexp_t split{};
  if (wordexp(command.c_str(), &split, WRDE_NOCMD) != 0)
    throw std::runtime_error("this is not one plain command: " + printable(command.substr(0, 200)));
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words;
}

/// If the last of `rest` is that option, takes it and its value, which may be the next word.
std::optional<std::string> take(std::initializer_list<std::string_view> spellings,
                                std::vector<std::string>& rest) {
  for (const std::string_view option : spellings) {
    if (rest.empty() || !starts_with(rest.back(), option)) continue;
    std::string value = rest.back().substr(option.size());
    rest.pop_back();
    if (starts_with(value, "=")) return value.substr(1);
    if (value.empty() && !rest.empty()) {
      value = rest.back();
      rest.pop_back();
    }
    return value;
  }
  return {};
}

/// nvcc reads `-DA,B=2` as two. A piece that cannot start a name belongs to the one before it.
std::vector<std::string> values_in_option(const std::string& value) {
  std::vector<std::string> items{""};
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if (c == '"') in_string = !in_string;
    depth += c == '(' ? 1 : c == ')' ? -1 : 0;
    if (c == '\\' && value[at + 1] == ',') {
      items.back() += value[++at];
    } else if (c == ',' && depth == 0 && !in_string &&
               std::isdigit(static_cast<unsigned char>(value[at + 1])) == 0) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  return items;
}

/// Takes a -D, -U or -include, as the lines that it stands for.
std::optional<std::string> take_directives(std::vector<std::string>& rest) {
  std::string lines;
  if (const auto macros = take({"-D", "--define-macro"}, rest)) {
    for (const std::string& macro : values_in_option(*macros)) {
      const std::size_t equals = macro.find('=');
      lines += "#define " + macro.substr(0, equals) + ' ' +
               (equals == std::string::npos ? "1" : macro.substr(equals + 1)) + '\n';
    }
  } else if (const auto names = take({"-U", "--undefine-macro"}, rest)) {
    for (const std::string& name : values_in_option(*names)) lines += "#undef " + name + '\n';
  } else if (const auto headers = take({"-include", "--pre-include"}, rest)) {
    for (const std::string& header : values_in_option(*headers))
      lines += "#include \"" + header + "\"\n";
  } else {
    return {};
  }
  return lines;
}

fs::path within(const fs::path& directory, const fs::path& path) {
  return path.is_absolute() ? path : directory / path;
}

}  // namespace

void compile_flags::add(const std::vector<std::string>& words, const fs::path& directory) {
  are_known = are_known || !words.empty();
  std::vector<std::string> rest(words.rbegin(), words.rend());
  const auto insert = [&](const std::vector<std::string>& more) {
    rest.insert(rest.end(), more.rbegin(), more.rend());
  };
  for (int option_files = 0; !rest.empty();) {
    if (const auto folder = take({"-I", "-isystem", "-iquote", "--include-path"}, rest)) {
      for (const std::string& each : values_in_option(*folder))
        include_folders.push_back(within(directory, each));
    } else if (const auto lines = take_directives(rest)) {
      directives += *lines;
    } else if (auto for_host = take({"-Xcompiler", "--compiler-options"}, rest)) {
      std::replace(for_host->begin(), for_host->end(), ',', ' ');
      insert(words_of(*for_host));
    } else if (const auto file = take({"--options-file", "-optf", "@"}, rest)) {
      if (++option_files > max_option_files)
        throw std::runtime_error("a command reads over 100 files of options");
      std::string options;
      read_whole_file(within(directory, *file), options);
      insert(words_of(options));
    } else {
      if (rest.back() == "-fexceptions") has_exceptions = true;
      if (rest.back() == "-fno-exceptions") has_exceptions = false;
      rest.pop_back();
    }
  }
}

flags_by_file read_compile_commands(const std::string& path,
                                    const std::map<fs::path, std::string>& wanted) {
  const char* const other_file = "it is not a list of compile commands";
  text_stream text(path);
  const json entries = parse_json(text);
  if (!entries.is_array()) throw std::runtime_error(other_file);
  flags_by_file by_file;
  try {
    for (const json& entry : entries) {
      const fs::path directory = entry.at("directory").get<std::string>();
      const fs::path file = within(directory, entry.at("file").get<std::string>());
      if (!fs::exists(file) || wanted.count(fs::canonical(file)) == 0) continue;
      compile_flags flags;
      flags.add(entry.contains("arguments") ? entry["arguments"].get<std::vector<std::string>>()
                                            : words_of(entry.at("command").get<std::string>()),
                directory);
      by_file.emplace(fs::canonical(file), std::move(flags));
    }
  } catch (const json::exception&) {
    throw std::runtime_error(other_file);
  }
  return by_file;
}

std::string find_compile_commands(const std::vector<std::string>& near) {
  for (const std::string& path : near) {
    for (fs::path folder = fs::canonical(path); folder != folder.root_path();
         folder = folder.parent_path()) {
      for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
        if (fs::is_regular_file(folder / name)) return folder / name;
      }
    }
  }
  return "";
}

}  // namespace cli::sites
