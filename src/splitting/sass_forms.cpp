// A row's operands have a letter each: lower case for what is written, and upper case for what is
// read. `?` makes the letter before it optional.
//
//   w W   a word: a register or, to read, a constant or a number
//   d D   two words
//   q Q   four words
//   t T   as many words as the type among the modifiers has
//   c C   as many as a conversion's two types have
//   p P   a predicate
//   A     an address
//
// So VIMNMX's "wp?p?WWP" writes a register and up to two predicates. Before sm_70, .CC on a result
// also writes the flags, and the modifier X reads them.
#include "src/splitting/sass_forms.hpp"

#include <sstream>
#include <unordered_map>

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;
using what = sass_class;

enum class gpus { all, before_volta, from_volta, from_blackwell };

struct row {
  const char* opcodes;  ///< One may name a modifier that it must have.
  const char* operands;
  const char* modifiers;  ///< Those that it may have. One in lower case stands for a set.
  gpus on = gpus::all;
  sass_class does = what::compute;
};

const std::map<std::string, std::string>& modifier_sets() {
  static const std::map<std::string, std::string> sets{
      {"rounding", "RN RM RP RZ FTZ FMZ SAT"},
      {"comparison", "F T EQ NE LT LE GT GE EQU NEU LTU LEU GTU GEU NAN NUM FTZ AND OR XOR"},
      {"integers", "U8 S8 U16 S16 U32 S32"},
      {"converting", "F16 BF16 F32 F64 U8 S8 U16 S16 U32 S32 U64 S64 ROUND FLOOR CEIL TRUNC NTZ"},
      {"halves", "F32 BF16_V2 MRG_H0 MRG_H1 MMA RELU"},
      {"lanes", "U32 S32 S16x2 U16x2 S8x4 U8x4 RELU"},
      {"video", "U8 S8 U16 S16 U32 S32 SD UD SAT ACC MIN MAX MN MX PO SHR_7 SHR_15"},
      {"memory",
       "E U8 S8 U16 S16 32 64 128 STRONG WEAK GPU SYS CONSTANT PRIVATE MMIO U LU EF EL EU NA CA CG "
       "CI CS CV WT LTC64B LTC128B LTC256B"},
      {"atomic",
       "E 32 U32 S32 64 U64 S64 F32 F64 F16x2 BF16x2 RN FTZ ADD MIN MAX INC DEC AND OR XOR EXCH "
       "STRONG GPU SYS"}};
  return sets;
}

constexpr gpus all = gpus::all;
constexpr gpus before_volta = gpus::before_volta;
constexpr gpus from_volta = gpus::from_volta;
constexpr gpus from_blackwell = gpus::from_blackwell;

// clang-format off
constexpr row rows[] = {
    // Integers.
    {"MOV MOV32I UMOV IABS UIABS",          "wW",           ""},
    {"POPC UPOPC BREV UBREV",               "wW",           ""},
    {"MOV",                                 "wWW",          ""},
    {"MOV.64 UMOV.64",                      "dD",           "", from_blackwell},
    {"R2UR",                                "p?wW",         "", from_volta},
    {"LEPC",                                "w",            "", before_volta},
    {"LEPC",                                "dW?",          "", from_volta},
    {"IADD IADD32I",                        "wWW",          "X SAT", before_volta},
    {"IADD3",                               "wWWW",         "X RS LS", before_volta},
    {"IADD3 UIADD3",                        "wp?p?WWWP?P?", "X", from_volta},
    {"IADD",                                "wp?WWP?",      "X", from_blackwell},
    {"IADD.64",                             "dp?DDP?",      "X", from_blackwell},
    {"UIADD3.64",                           "dp?p?DDDP?P?", "X", from_volta},
    {"VIADD",                               "wWW",          "16x2 U8x4", from_volta},
    {"ISCADD ISCADD32I",                    "wWWW?",        "", before_volta},
    {"LEA",                                 "p?wWWW?W?",    "HI X", before_volta},
    {"LEA ULEA",                            "wp?WWWW?P?",   "HI X SX32", from_volta},
    {"IMUL IMUL32I",                        "wWW",          "U32 S32 HI", before_volta},
    {"IMAD IMAD32I",                        "wWWW",         "U32 S32 HI X SAT", before_volta},
    {"IMAD UIMAD",                          "wWWWP?",       "U32 MOV IADD SHL X", from_volta},
    {"IMAD.WIDE UIMAD.WIDE",                "dp?WWDP?",     "U32 X", from_volta},
    {"IMAD.HI UIMAD.HI",                    "wp?WWDP?",     "U32 X", from_volta},
    {"XMAD",                                "wWWW",         "U16 S16 PSL MRG CBCC CHI CLO CSFU X", before_volta},
    {"IDP",                                 "wWWW",         "integers 2A 4A LO HI"},
    {"IMNMX",                               "wWWP",         "U32 XLO XMED XHI"},
    {"IMNMX UIMNMX",                        "pptTTPP",      "U32 U64 S64", from_blackwell},
    {"VIMNMX UVIMNMX",                      "wp?p?WWP",     "lanes", from_volta},
    {"VIMNMX3 VIADDMNMX",                   "wWWWP",        "lanes", from_volta},
    {"VABSDIFF VABSDIFF4 VADD VMAD VMNMX",  "wWWW",         "video"},
    {"SEL USEL FSEL UFSEL",                 "wWWP",         "FTZ"},
    {"SEL.64 USEL.64",                      "dDDP",         "", from_blackwell},
    {"ICMP FCMP",                           "wWWW",         "comparison U32", before_volta},

    // Bits.
    {"LOP",                                 "p?wWW",        "AND OR XOR PASS_B X Z NZ", before_volta},
    {"LOP32I",                              "wWW",          "AND OR XOR PASS_B X", before_volta},
    {"LOP3",                                "p?wWWWW",      "LUT X Z NZ", before_volta},
    {"LOP3 ULOP3",                          "p?wWWWWP",     "LUT PAND", from_volta},
    {"SHL SHR",                             "wWW",          "U32 W", before_volta},
    {"SHF USHF",                            "wWWW",         "L R W HI U32 S32 U64 S64"},
    {"BFE",                                 "wWW",          "U32 BREV", before_volta},
    {"BFI",                                 "wWWW",         "", before_volta},
    {"BMSK UBMSK SGXT USGXT",               "wWW",          "U32 W", from_volta},
    {"FLO UFLO",                            "wp?W",         "U32 SH"},
    {"PRMT UPRMT",                          "wWWW",         "F4E B4E RC8 RC16 ECL ECR"},

    // Comparisons and predicates.
    {"ISETP",                               "ppWWP",        "comparison U32 X", before_volta},
    {"ISETP UISETP",                        "ppWWPP?",      "comparison U32 EX", from_volta},
    {"ISETP UISETP",                        "ppTTP",        "comparison U64 S64", from_blackwell},
    {"ISET",                                "wWWP",         "comparison U32 X BF", before_volta},
    {"VSET",                                "wWWW",         "comparison video", before_volta},
    {"VSETP",                               "ppWWP",        "comparison video", before_volta},
    {"FSETP UFSETP",                        "ppWWP",        "comparison"},
    {"FSET",                                "wWWP",         "comparison BF"},
    {"DSETP",                               "ppDDP",        "comparison MIN MAX"},
    {"DSET",                                "wDDP",         "comparison BF", before_volta},
    {"HSETP2",                              "ppWWW?P",      "comparison halves H_AND"},
    {"HSET2",                               "wWWW?P",       "comparison halves BF"},
    {"FCHK",                                "pWW",          "DIVIDE"},
    {"CSETP",                               "ppWP",         "comparison SFT SFF OFT OFF", before_volta},
    {"PSETP",                               "ppPPP",        "AND OR XOR", before_volta},
    {"PSET",                                "wPPP",         "AND OR XOR BF", before_volta},
    {"PLOP3 UPLOP3",                        "ppPPPWW",      "LUT", from_volta},
    {"PLOP3",                               "ppP?P?WW?W?WW", "LUT", from_volta},

    // Floating point.
    {"FADD FADD32I FMUL FMUL32I",           "wWW",          "rounding D2 D4 D8 M2 M4 M8"},
    {"UFADD UFMUL",                         "wWW",          "rounding", from_blackwell},
    {"FFMA FFMA32I UFFMA",                  "wWWW",         "rounding"},
    {"FMNMX",                               "wWWP",         "FTZ NAN XORSIGN"},
    {"FMNMX3",                              "wWWWP",        "FTZ NAN", from_blackwell},
    {"MUFU",                                "wW",           "COS SIN EX2 LG2 RCP RSQ SQRT TANH RCP64H RSQ64H F16 SAT"},
    {"RRO",                                 "wW",           "EX2 SINCOS", before_volta},
    {"DADD DMUL",                           "dDD",          "rounding"},
    {"DFMA",                                "dDDD",         "rounding"},
    {"DMNMX",                               "dDDP",         "", before_volta},
    {"HADD2 HADD2_32I HMUL2 HMUL2_32I",     "wWWW?",        "rounding halves"},
    {"HFMA2 HFMA2_32I",                     "wWWWW?",       "rounding halves"},
    {"HMNMX2",                              "wWWW?P",       "FTZ NAN XORSIGN BF16_V2", from_volta},
    {"F2F F2I I2F FRND UF2I UI2F",          "cC",           "rounding converting"},
    {"I2I",                                 "wW",           "integers SAT"},
    {"I2FP UI2FP",                          "wW",           "rounding F32 U32 S32", from_volta},
    {"I2IP",                                "wWWW",         "integers SAT", from_volta},
    {"F2IP",                                "wWWW",         "integers F32 NTZ TRUNC RELU", from_volta},
    {"F2FP",                                "wWW?W?",       "rounding F16 BF16 F32 TF32 E4M3 E5M2 RELU SATFINITE PACK_AB PACK_B UNPACK_B PACK_AB_MERGE_C MERGE_C", from_volta},

    // Warps.
    {"SHFL",                                "pwWWW",        "IDX UP DOWN BFLY", all, what::across_lanes},
    {"VOTE VOTEU",                          "w?pP",         "ALL ANY EQ", all, what::across_lanes},
    {"MATCH",                               "p?wT",         "ALL ANY U64", from_volta, what::across_lanes},
    {"REDUX CREDUX",                        "wW",           "SUM MIN MAX AND OR XOR S32", from_volta, what::across_lanes},
    {"WARPSYNC",                            "W?",           "ALL EXCLUSIVE", from_volta, what::across_lanes},

    // Memory.
    {"LD LDG LDL",                          "tAP?",         "memory", all, what::load},
    {"ST STG STL",                          "ATP?",         "memory", all, what::store},
    {"LDG.256",                             "qqAP?",        "memory ENL2", from_blackwell, what::load},
    {"STG.256",                             "AQQ",          "memory ENL2", from_blackwell, what::store},
    {"RED REDG",                            "AT",           "atomic", all, what::store},
    {"ATOM ATOMG",                          "p?tAT",        "atomic", all, what::atomic},
    {"ATOM.CAS ATOMG.CAS",                  "p?tATT",       "atomic", all, what::atomic},
    {"MEMBAR",                              "",             "ALL SC GL GPU SYS VC", all, what::ordering},
    {"CCTL",                                "A?",           "E IV IVALL PF1 PF2", all, what::ordering},
    {"NANOSLEEP",                           "W",            "", from_volta, what::ordering},
};
// clang-format on

/// A row, for one of its opcodes.
struct listed_form {
  const row* of;
  std::string required;
  std::string modifiers;
};

std::unordered_map<std::string, std::vector<listed_form>> forms_by_opcode() {
  std::unordered_map<std::string, std::vector<listed_form>> forms;
  for (const row& each : rows) {
    std::string modifiers = " ";
    std::istringstream words(each.modifiers);
    for (std::string word; words >> word;)
      modifiers += (modifier_sets().count(word) != 0 ? modifier_sets().at(word) : word) + ' ';
    std::istringstream opcodes(each.opcodes);
    for (std::string word; opcodes >> word;) {
      const opcode op(word);
      const std::string required = op.modifiers.empty() ? "" : op.modifiers[0];
      forms[op.name].push_back({&each, required, modifiers + required + ' '});
    }
  }
  return forms;
}

int words_of(const std::string& type) {
  return is_among(type, " 64 F64 S64 U64 ") ? 2 : type == "128" ? 4 : 1;
}

/// Of the result and of the source. From sm_70 on, a type of 32 bits is mostly left out.
std::pair<int, int> words_of_conversion(const sass_instruction& step) {
  const opcode& op = step.op;
  const int floats = op.has("F64") ? 2 : 1;
  const int integers = op.has("S64") || op.has("U64") ? 2 : 1;
  if (op.is_any(" F2I UF2I ")) return {integers, floats};
  if (op.is_any(" I2F UI2F ")) return {floats, integers};
  if (op.name == "FRND") return {floats, floats};
  std::vector<int> types;
  for (const std::string& each : op.modifiers) {
    if (is_among(each, " F16 BF16 F32 F64 ")) types.push_back(words_of(each));
  }
  if (types.size() != 2) step.refuse();
  return {types[0], types[1]};
}

int words_for(char letter, const sass_instruction& step) {
  int words = letter == 'd' || letter == 'D' ? 2 : letter == 'q' || letter == 'Q' ? 4 : 1;
  if (letter == 'c') words = words_of_conversion(step).first;
  if (letter == 'C') words = words_of_conversion(step).second;
  if (letter == 't' || letter == 'T') {
    for (const std::string& each : step.op.modifiers) words = std::max(words, words_of(each));
  }
  return words;
}

bool is_result(char letter) { return letter >= 'a'; }

bool stands_for(char letter, const sass_operand& operand, const sass_facts& facts) {
  if (letter == 'p') return operand.is(kind::predicate) && !operand.is_inverted;
  if (letter == 'P') return operand.is(kind::predicate);
  if (letter == 'A') return operand.is(kind::address);
  if (is_result(letter)) {
    return operand.is(kind::register_) &&
           (operand.suffix.empty() || (operand.suffix == "CC" && facts.is_maxwell()));
  }
  if (operand.is(kind::flags)) return facts.is_maxwell();
  // These pick a part of a word, and none reaches beyond it.
  const bool is_within_word =
      operand.suffix.empty() ||
      is_among(operand.suffix, " H0 H1 H0_H0 H0_H1 H1_H0 H1_H1 H0_NH1 F32 B0 B1 B2 B3 SIGN ");
  return is_within_word && (operand.is(kind::register_) || operand.is(kind::constant) ||
                            operand.is(kind::number) || operand.is(kind::label));
}

std::optional<sass_form> match(const row& form, const sass_instruction& step) {
  sass_form matched{form.does, {}};
  const std::string_view letters = form.operands;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    const char letter = letters[at];
    const bool is_optional = letters.substr(at + 1, 1) == "?";
    at += is_optional ? 1 : 0;
    const std::size_t next = matched.roles.size();
    // An optional letter leaves the operands that those after it need.
    const std::string_view rest = letters.substr(at + 1);
    const auto needed =
        rest.size() - 2 * static_cast<std::size_t>(std::count(rest.begin(), rest.end(), '?'));
    if (next + needed < step.operands.size() &&
        stands_for(letter, step.operands[next], step.facts)) {
      matched.roles.push_back({is_result(letter), words_for(letter, step)});
    } else if (!is_optional) {
      return {};
    }
  }
  if (matched.roles.size() != step.operands.size()) return {};
  return matched;
}

}  // namespace

std::optional<sass_form> form_of(const sass_instruction& step) {
  static const auto forms = forms_by_opcode();
  const auto listed = forms.find(step.op.name);
  if (listed == forms.end()) return {};
  for (const listed_form& form : listed->second) {
    if (form.of->on == (step.facts.is_maxwell() ? from_volta : before_volta)) continue;
    if (form.of->on == from_blackwell && step.facts.sm < 100) continue;
    if (!form.required.empty() && !step.op.has(form.required.c_str())) continue;
    if (!step.op.has_only(form.modifiers)) continue;
    if (std::optional<sass_form> matched = match(*form.of, step)) return matched;
  }
  return {};
}

}  // namespace cli::splitting
