// Cases that compilers seldom give. soundness.py covers what they do give.
#include "src/splitting/jump_tables.hpp"
#include "tests/splitting/harness.hpp"

namespace {

/// R2 holds threadIdx.x, and R0 the thread's place in the grid.
std::string on_hopper(const std::string& lines) {
  return why_not_sass(
      90,
      "S2R R2, SR_TID.X ;\nS2R R3, SR_CTAID.X ;\nIMAD R0, R3, c[0x0][0x0], R2 ;\nMOV R3, RZ ;\n" +
          lines + "\nEXIT ;");
}

}  // namespace

TEST_CASE("every register of a wide operand counts") {
  CHECK(on_hopper("STG.E desc[UR4][R8.64], R0 ;").empty());
  CHECK(on_hopper("STG.E.64 desc[UR4][R8.64], R0 ;").empty());
  CHECK_FALSE(on_hopper("STG.E.128 desc[UR4][R8.64], R0 ;").empty());
  CHECK_FALSE(on_hopper("MOV R9, R2 ;\nLDG.E R0, [R8] ;").empty());
  CHECK_FALSE(on_hopper("MOV R5, R2 ;\nDADD R6, R4, R4 ;\nSTG.E [R8], R7 ;").empty());
  CHECK_FALSE(on_hopper("I2F.F64 R6, R2 ;\nSTG.E [R8], R7 ;").empty());
  CHECK(on_hopper("I2F.S64 R6, R2 ;\nSTG.E [R8], R7 ;").empty());
}

TEST_CASE("the block's size is seen however it is loaded") {
  for (const char* load : {"LDC R5, c[0x0][RZ] ;", "LDC.64 R4, c[0x0][0x8] ;",
                           "MOV R4, 0x8 ;\nLDC R5, c[0x0][R4+0x4] ;", "LDC.U16 R5, c[0x0][0x0] ;"})
    CHECK_THAT(on_hopper(load + std::string("\nSTG.E [R8], R5 ;")), contains("Dim.x on its own"));
  CHECK(on_hopper("LDC R5, c[0x0][R0+0x210] ;\nSTG.E [R8], R5 ;").empty());
  CHECK_THAT(on_hopper("LDC R5, c[0x0][0x40] ;"), contains("the driver sets"));
}

TEST_CASE("a difference is followed through flags and packed predicates") {
  const std::string compared = "ISETP.EQ.AND P1, PT, R2, RZ, PT ;\n";
  CHECK_FALSE(on_hopper(compared + "P2R R5, PR, RZ, 0x2 ;\nR2P PR, R5, 0x1 ;\n@P0 EXIT ;").empty());
  CHECK(on_hopper(compared + "P2R R5, PR, RZ, 0x4 ;\nR2P PR, R5, 0x1 ;\n@P0 EXIT ;").empty());
  CHECK_FALSE(on_hopper(compared + "@P2 BRA P1, `(k) ;").empty());
  for (const char* use : {"IMNMX.XLO R4, R5, R6, PT ;\nSTG.E [R8], R4 ;", "BRA CC.EQ, `(k) ;"})
    CHECK_FALSE(why_not_sass(62, "S2R R2, SR_TID.X ;\nIADD RZ.CC, R2, -0x1 ;\n" + std::string(use) +
                                     "\nEXIT ;")
                    .empty());
}

TEST_CASE("a break on the flags may be taken or not") {
  const auto leaving = [](const std::string& compared, const std::string& otherwise) {
    return why_not_sass(62, "S2R R2, SR_TID.X ;\nPBK `(.L_1) ;\nIADD RZ.CC, " + compared +
                                ", -0x1 ;\nBRK CC.NEU ;\n" + otherwise + "BRK ;\n.L_1:\nEXIT ;");
  };
  CHECK(leaving("R4", "").empty());
  CHECK(leaving("R2", "") == "reads threadIdx.x on its own");
  CHECK(leaving("R4", "STG.E [R8], R2 ;\n") == "reads threadIdx.x on its own");
}

TEST_CASE("a loop's stride may be multiplied partly before a branch, and partly after it") {
  const auto looping = [](const std::string& in_branch) {
    return why_not_sass(62, R"(S2R R3, SR_CTAID.X ;
        S2R R0, SR_TID.X ;
        XMAD.MRG R2, R3, c[0x0][0x8].H1, RZ ;
        XMAD R0, R3, c[0x0][0x8], R0 ;
        XMAD.PSL.CBCC R3, R3.H1, R2.H1, R0 ;
.L_1:
        MOV R8, c[0x0][0x8] ;
        XMAD R7, R8, c[0x0][0x14], R3 ;
        XMAD.MRG R9, R8, c[0x0][0x14].H1, RZ ;
        @P1 BRA `(.L_2) ;
        )" + in_branch + R"(
.L_2:
        XMAD.PSL.CBCC R3, R8.H1, R9.H1, R7 ;
        ISETP.GE.AND P0, PT, R3, c[0x0][0x140], PT ;
        @!P0 BRA `(.L_1) ;
        EXIT ;)");
  };
  CHECK(looping("STG.E [R10], R3 ;").empty());
  CHECK_FALSE(looping("STG.E [R10], R7 ;").empty());
  CHECK_FALSE(looping("MOV R9, RZ ;").empty());
}

TEST_CASE("shared memory is harmless only behind a test that no pointer can pass") {
  const std::string access = "@!P0 EXIT ;\nLDS R4, [R8] ;";
  CHECK(on_hopper("QSPC.E.S P0, RZ, [R8] ;\n" + access).empty());
  CHECK(on_hopper(access) == "uses shared memory");
  CHECK(on_hopper("S2R R9, SR_SWINHI ;\nQSPC.E.S P0, RZ, [R8] ;\n" + access) ==
        "uses shared memory");
}

TEST_CASE("a call through a register is allowed only to a failed assertion, or to printf") {
  const auto calling = [](const char* slot) {
    return on_hopper("MOV R4, " + std::string(slot) +
                     " ;\nLDC.64 R4, c[0x4][R4] ;\nCALL.ABS.NOINC R4 ;");
  };
  CHECK(calling("0x8").empty());
  // Unlike the assertion, printf returns. Its first argument is the format.
  CHECK(on_hopper("LDC.64 R8, c[0x4][0x18] ;\nCALL.ABS.NOINC R8 ;").empty());
  CHECK_FALSE(
      on_hopper("LDC.64 R8, c[0x4][0x18] ;\nCALL.ABS.NOINC R8 ;\nSTG.E [R8], R2 ;").empty());
  CHECK_FALSE(on_hopper("MOV R4, R2 ;\nLDC.64 R8, c[0x4][0x18] ;\nCALL.ABS.NOINC R8 ;").empty());
  CHECK(calling("0x10") == "makes an indirect call or jump");
}

TEST_CASE("what the analysis cannot follow in machine code is a no") {
  for (const char* line : {"FUTURE R4, R0 ;", "STG.E.256 [R8], R0 ;", "IADD3.64 R4, R0, R0, RZ ;",
                           "MOV R4, SOMETHING ;", "{ MOV R4, R0 ;"})
    CHECK_THAT(on_hopper(line), contains("does not know"));
  CHECK(on_hopper("BRX R4 -0x10 ;") == "makes an indirect call or jump");
  CHECK(on_hopper("RET.REL.NODEC R4 `(k) ;") == "makes an indirect call or jump");
  CHECK(why_not_sass(90, "NOP ;") == "runs past the end of its code");
}

TEST_CASE("every output of an instruction counts, and a form that is not listed is a no") {
  CHECK(on_hopper("VIMNMX.U16x2 R4, P0, P1, R0, R5, PT ;\n@P1 EXIT ;").empty());
  for (const std::string output : {"P0", "P1"})
    CHECK_FALSE(on_hopper("VIMNMX.U16x2 R4, P0, P1, R2, R5, PT ;\n@" + output + " EXIT ;").empty());
  for (const char* line : {"IADD3.FUTURE R4, R0, R0, RZ ;", "POPC R4, P0, R0 ;", "MOV R4 ;"})
    CHECK_THAT(on_hopper(line), contains("does not know"));
}

TEST_CASE("Blackwell's operands of 64 and 256 bits count in full") {
  const auto on_blackwell = [](const std::string& lines) {
    return why_not_sass(120, "S2R R5, SR_TID.X ;\n" + lines + "\nEXIT ;");
  };
  for (const std::string use :
       {"SEL.64 R6, R#, RZ, P1 ;\nSTG.E [R8], R7 ;", "IADD.64 R6, R#, 0x1 ;\nSTG.E [R8], R7 ;",
        "ISETP.GE.U64.AND P0, PT, R#, RZ, PT ;\n@P1 EXIT P0 ;",
        "STG.E.ENL2.256 desc[UR4][R8.64], R12, R# ;"}) {
    const auto from = [&](const char* first) {
      return std::string(use).replace(use.find('#'), 1, first);
    };
    CHECK(on_blackwell(from("16")).empty());
    CHECK(on_blackwell(from("4")) == "reads threadIdx.x on its own");
  }
}

TEST_CASE("only the bits that are used count") {
  const auto on_pascal = [](const std::string& lines) {
    return why_not_sass(62, "S2R R2, SR_TID.X ;\n" + lines + "\nEXIT ;");
  };
  const std::string stale_upper_half = "PRMT R4, R5, 0x5410, R2 ;\n";
  CHECK(on_pascal(stale_upper_half + "STG.E.U16 [R8], R4 ;").empty());
  CHECK_FALSE(on_pascal(stale_upper_half + "STG.E [R8], R4 ;").empty());

  for (const char* use : {"P2R R4, CC, RZ, 0xf ;\nSTG.E [R8], R4 ;", "EXIT CC.NEU ;"}) {
    CHECK(on_pascal("IADD RZ.CC, R5, -0x1 ;\n" + std::string(use)).empty());
    CHECK_FALSE(on_pascal("IADD RZ.CC, R2, -0x1 ;\n" + std::string(use)).empty());
  }
  for (const std::string constant : {"+INF", "-QNAN", "1.NEG"}) {
    CHECK(on_pascal("FFMA R4, R5, " + constant + " , R6 ;\nSTG.E [R8], R4 ;").empty());
    CHECK(on_pascal("FFMA R4, R2, " + constant + " , R6 ;\nSTG.E [R8], R4 ;") ==
          "reads threadIdx.x on its own");
  }
}

TEST_CASE("a loop may not end on what it reads again from one place") {
  const auto looping = [](const std::string& step) {
    return on_hopper(".L_1:\nLDG.E.STRONG.SYS R4, desc[UR4][R8.64] ;\n" + step +
                     "ISETP.EQ.AND P0, PT, R4, RZ, PT ;\n@P0 BRA `(.L_1) ;");
  };
  CHECK_THAT(looping(""), contains("can wait for another thread's write"));
  CHECK(looping("IADD3 R8, R8, 0x4, RZ ;\nMOV R4, R8 ;\n").empty());
}

TEST_CASE("an old compiler's jump table is read from the constants") {
  const auto with_table = [](std::string_view table, const char* bound = "0x1") {
    cli::splitting::sass_listing listing;
    std::istringstream text(
        std::string(
            ".section .text.k\nk:\n/*0008*/ S2R R2, SR_TID.X ;\n/*0010*/ IMNMX.U32 R0, R5, ") +
        bound + R"(, PT ;
        /*0018*/ SHL R0, R0, 0x2 ;
        /*0028*/ LDC R0, c[0x2][R0] ;
        /*0030*/ BRX R0 -0x38 ;
        /*0038*/ STG.E [R8], R2 ;
        /*0048*/ EXIT ;)");
    for (std::string line; std::getline(text, line);) listing.add_line(line);
    cli::splitting::follow_jump_tables(listing, "k", table);
    return cli::wording::of(
        cli::splitting::judge(cli::splitting::read_sass_kernel(listing, {62, {}}, "k")).why_not[0]);
  };
  const std::string_view past_the_store("\x40\0\0\0\x48\0\0\0", 8);
  CHECK(with_table(past_the_store).empty());
  CHECK(with_table({"\x40\0\0\0\x38\0\0\0", 8}) == "reads threadIdx.x on its own");
  CHECK(with_table(past_the_store, "0x2") == "makes an indirect call or jump");
  CHECK(with_table({"\x40\0\0\0\x28\0\0\0", 8}) == "makes an indirect call or jump");
}
