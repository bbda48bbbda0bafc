// In these, t, b and n hold threadIdx.x, blockIdx.x and blockDim.x, and %p0 is not known.
#include "tests/splitting/harness.hpp"

namespace {

std::string storing(const std::string& computation) {
  return why_not_ptx(computation + " st.global.u32 [%rd0], %r1;");
}

}  // namespace

TEST_CASE("the thread's place in the grid may be used, and none of its parts") {
  CHECK(storing("mad.lo.s32 %r1, b, n, t;").empty());
  CHECK(storing("mov.u32 %r1, %nctaid.x; mul.lo.s32 %r1, %r1, n;").empty());
  CHECK(storing("mov.u32 %r1, t;") == "reads threadIdx.x on its own");
  CHECK(storing("mov.u32 %r1, %nctaid.x;") == "reads gridDim.x on its own");
  CHECK_THAT(storing("mad.lo.s32 %r1, b, 1024, t;"),
             contains("uses threadIdx.x and blockIdx.x in a way"));
  CHECK(why_not_ptx("add.s32 %r1, t, 1;").empty());
}

TEST_CASE("a lane's number, and a warp's in the grid, are the same in every split") {
  CHECK(storing("and.b32 %r1, t, 31;").empty());
  CHECK_FALSE(storing("and.b32 %r1, t, 63;").empty());
  CHECK(storing("shr.u32 %r2, t, 5; shr.u32 %r3, n, 5; mad.lo.s32 %r1, b, %r3, %r2;").empty());
}

TEST_CASE("a difference counts even if only a grid of billions would show it") {
  const std::string stored =
      " cvt.u64.u32 %rd2, t; add.s64 %rd1, %rd1, %rd2; st.global.u64 [%rd0], %rd1;";
  CHECK(why_not_ptx("mul.wide.u32 %rd1, b, n;" + stored).empty());
  CHECK_FALSE(why_not_ptx("mul.lo.u32 %r1, b, n; cvt.u64.u32 %rd1, %r1;" + stored).empty());
}

TEST_CASE("a difference is followed through predicates, loops, tables and calls") {
  CHECK(
      why_not_ptx("mov.u32 %r1, t; @%p0 mov.u32 %r1, 1; @%p0 st.global.u32 [%rd0], %r1;").empty());
  CHECK_FALSE(
      why_not_ptx("mov.u32 %r1, t; @%p0 mov.u32 %r1, 1; @!%p0 st.global.u32 [%rd0], %r1;").empty());
  CHECK_FALSE(why_not_ptx("setp.eq.u32 %p1, t, 777; @%p1 exit; st.global.u32 [%rd0], 1;").empty());
  CHECK_FALSE(
      storing("mov.u32 %r2, 0; again: mov.u32 %r1, %r2; mov.u32 %r2, n; @%p0 bra again;").empty());
  const std::string table =
      "cases: .branchtargets one, two; brx.idx %r0, cases; one: mov.u32 %r1, 1; bra end; two: ";
  CHECK(storing(table + "mov.u32 %r1, 2; end:").empty());
  CHECK_FALSE(storing(table + "mov.u32 %r1, t; end:").empty());

  const std::string call =
      "{ .param .b32 result; call.uni (result), f; ld.param.b32 %r1, [result]; }";
  const auto returning = [](const std::string& value) {
    return ".func (.param .b32 r) f() { .reg .b32 t; mov.u32 t, " + value +
           "; st.param.b32 [r], t; ret; }";
  };
  CHECK(why_not_ptx(call, returning("4")).empty());
  CHECK(why_not_ptx(call, returning("%tid.x")) == "reads threadIdx.x on its own");
}

TEST_CASE("a name in inline assembly hides the outer one, and only there") {
  CHECK_FALSE(storing("{ .reg .b32 t; mov.u32 t, 0; } mov.u32 %r1, t;").empty());
  CHECK(storing("{ .reg .b32 t; mov.u32 t, 0; mov.u32 %r1, t; }").empty());
}

TEST_CASE("what the analysis cannot follow in PTX is a no, with its reason") {
  CHECK(why_not_ptx("st.global.u32 [%rd0], t; bar.sync 0;") == "uses a block barrier");
  CHECK(why_not_ptx("bar.warp.sync -1;").empty());
  CHECK(why_not_ptx("ld.u32 %r1, [tile];", ".extern .shared .align 4 .b8 tile[];") ==
        "uses shared memory");
  CHECK(why_not_ptx("atom.cta.add.u32 %r1, [%rd0], 1;") == "orders memory within its block");
  CHECK(why_not_ptx("mov.u32 %r1, %smid;") == "reads %smid");
  CHECK_THAT(why_not_ptx("future.b32 %r1, t;"), contains("does not know (future.b32)"));
  CHECK(why_not_ptx("call %rd0, (), prototype;") == "makes an indirect call or jump");
  CHECK(why_not_ptx("call malloc;") == "calls malloc, whose code is not with it");
  CHECK(why_not_ptx("@%p0 call __assertfail;").empty());
  CHECK_THAT(why_not_ptx("call f;", ".func f() { call f; ret; }"), contains("is recursive"));
  CHECK(why_not_ptx("{") == "has PTX that cannot be read");
}
