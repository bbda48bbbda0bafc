"""Shows that soundness.py can fail: plants one fault at a time in a copy of the analysis, and
expects a twisted kernel to be passed. Its arguments, with --keep, go to soundness.py."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FAULTS = {
    "branches are not observed": ("engine.cpp", "observe(guard);", "(void)guard;"),
    "a loop is followed once": ("engine.cpp", "arriving) || is_first", "arriving), is_first"),
    "one path stands for all": ("engine.cpp", "widen(merged, each.second);", "(void)each;"),
    "callees are skipped": ("ptx_reader.cpp", "flow::exit : flow::call", "flow::exit : flow::next"),
    "nothing wraps": ("algebra.cpp", "a.exact && a.least >= 0 &&", "a.exact || a.least >= 0 &&"),
    "a floor never varies": ("algebra.cpp", "{varies(rest), most,", "{false, most,"),
    "blocks are whole pairs of warps": ("algebra.cpp", "? launchfit::warp_size", "? 64"),
    "a guard never varies": ("thread_state.cpp", "guard_.depends_on != 0", "false"),
    "carries are lost": ("sass_integers.cpp", "carry = sum >> 32;", "carry = 0;"),
    "every access is one word": ("sass_forms.cpp", "std::max(words, words_of(each))", "1"),
    "no loop waits": ("engine.cpp", "may_wait(kernel, quick.graph())", "false"),
    "barriers are harmless": ("ptx_reader.cpp", '(" bar barrier ")', '("")'),
    "the warp's number is harmless": ("ptx_reader.cpp", '{"%laneid",', '{"%warpid", "%laneid",'),
}


def main():
    missed = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy, build = Path(scratch, "source"), Path(scratch, "build")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("build*", ".*"))
        options = [f"-DLAUNCHFIT_BUILD_{part}=OFF" for part in ("TESTS", "EXAMPLES")]
        options.append("-DLAUNCHFIT_USE_CUDA=OFF")
        options.append("-DLAUNCHFIT_UNITY_BUILD=OFF")
        subprocess.run(["cmake", "-S", copy, "-B", build, *options], check=True, stdout=sys.stderr)
        for fault, (name, right, wrong) in FAULTS.items():
            file = copy / "src/splitting" / name
            original = file.read_text()
            assert original.count(right) == 1, f"{name} no longer has one `{right}`"
            file.write_text(original.replace(right, wrong))
            subprocess.run(["cmake", "--build", build, "-j", "2"], check=True, stdout=sys.stderr)
            file.write_text(original)

            test = [sys.executable, Path(__file__).with_name("soundness.py"), *sys.argv[1:]]
            test += ["--launchfit", build / "bin/launchfit"]
            report = subprocess.run(test, stdout=subprocess.PIPE, text=True, check=False).stdout
            print(f"If {fault}, {report.count('Passed on')} verdicts are wrong.", flush=True)
            missed += "Passed on" not in report
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
