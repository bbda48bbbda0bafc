#pragma once

#include <sstream>

#include "src/splitting/engine.hpp"
#include "src/splitting/judge_code.hpp"
#include "src/splitting/sass_reader.hpp"
#include "src/wording/splitting.hpp"
#include "tests/support/catch.hpp"

inline std::string ptx_around(const std::string& body, const std::string& before = "") {
  return ".version 7.0\n.target sm_62\n" + before + R"(
.visible .entry k(.param .u64 out) {
  .reg .pred %p<4>; .reg .b32 %r<9>, t, b, n; .reg .b64 %rd<9>;
  ld.param.u64 %rd0, [out]; ld.global.u32 %r0, [%rd0];
  mov.u32 t, %tid.x; mov.u32 b, %ctaid.x; mov.u32 n, %ntid.x;
  setp.eq.u32 %p0, %r0, 7;
  )" + body +
         "\n  ret;\n}\n";
}

/// Why x cannot be split, or nothing.
inline std::string why_not_ptx(const std::string& body, const std::string& before = "") {
  const std::string text = ptx_around(body, before);
  return cli::wording::of(cli::judge_ptx(text, {"k"}).at("k").why_not[0]);
}

inline std::string why_not_sass(int sm, const std::string& lines) {
  cli::splitting::sass_listing listing;
  std::istringstream text(".section .text.k\nk:\n" + lines);
  for (std::string line; std::getline(text, line);) listing.add_line(line);
  return cli::wording::of(
      cli::splitting::judge(
          cli::splitting::read_sass_kernel(
              listing,
              {sm, {{8, cli::splitting::assertion_failure}, {24, cli::splitting::formatted_print}}},
              "k"))
          .why_not[0]);
}
