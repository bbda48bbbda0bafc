"""Random index arithmetic that can be both printed as CUDA and evaluated. Whether it depends on the
block's size is then settled by finding two shapes that differ, and not by the analysis."""

from dataclasses import dataclass

OPERATIONS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
    "^": lambda a, b: a ^ b,
    "<<": lambda a, b: a << b,
    ">>": lambda a, b: a >> b,
    "/": lambda a, b: a // b,
    "%": lambda a, b: a % b,
    "<": lambda a, b: int(a < b),
    "==": lambda a, b: int(a == b),
}
TYPES = {32: "u32", 64: "u64"}
PLACES = ("threadIdx", "blockIdx", "blockDim", "gridDim")


@dataclass(frozen=True)
class Term:
    """Unsigned, so that nothing is undefined. `kind` is an operation, a conversion or a leaf."""

    kind: str
    bits: int
    parts: tuple = ()

    def text(self, axis):
        if self.kind in PLACES:
            return f"{self.kind}.{axis}"
        if self.kind == "number":
            return f"{self.parts[0]}{'u' if self.bits == 32 else 'ull'}"
        parts = [part.text(axis) for part in self.parts]
        forms = {"p": "p", "cast": "({})", "sign": "((int){})", "sar": "((int){} >> {})"}
        form = forms.get(self.kind, f"({{}} {self.kind} {{}})")
        return f"({TYPES[self.bits]}){form.format(*parts)}"

    def value(self, thread):
        if self.kind == "number":
            return self.parts[0]
        if not self.parts:
            return thread[self.kind]
        a, *rest = (part.value(thread) for part in self.parts)
        if self.kind in ("sign", "sar"):
            a = (a - (a >> 31 << 32)) >> (rest[0] if rest else 0)
        elif self.kind != "cast":
            a = OPERATIONS[self.kind](a, *rest)
        return a % 2**self.bits


def number(value, bits=32):
    return Term("number", bits, (value % 2**bits,))


def cast(term, bits):
    return term if term.bits == bits else Term("cast", bits, (term,))


def apply(operation, a, b):
    b = number(b, a.bits) if isinstance(b, int) else b
    bits = max(a.bits, b.bits)
    return Term(operation, bits, (cast(a, bits), cast(b, bits)))


THREAD, BLOCK, SIZE, GRID = (Term(name, 32) for name in PLACES)
PARAMETER = Term("p", 32)


def sound_term(random):
    """One of the ways in which people write a thread's place, or the grid's size."""
    bits = random.choice((32, 64))
    thread, block, size, grid = (cast(each, bits) for each in (THREAD, BLOCK, SIZE, GRID))
    start = apply("*", *random.sample((block, size), 2))
    scale = random.choice((PARAMETER, number(4), number(3), number(70000)))
    return random.choice(
        (
            apply("+", start, thread),
            apply("+", thread, start),
            apply("*", size, grid),
            apply("+", apply("*", apply("+", block, grid), size), thread),
            apply("+", apply("*", start, scale), apply("*", thread, scale)),
            apply("-", apply("-", PARAMETER, start), thread),
            apply("-", apply("*", apply("-", grid, block), size), thread),
            Term("sign", 64, (cast(apply("+", start, thread), 32),)),
        )
    )


def disturbed(term, random):
    """The term with one small change somewhere, which may or may not matter."""
    if term.kind in OPERATIONS or term.kind in ("cast", "sign"):
        index = 0 if term.kind in ("<<", ">>", "/", "%") else random.randrange(len(term.parts))
        if random.random() < 0.75:
            parts = list(term.parts)
            parts[index] = disturbed(parts[index], random)
            return Term(term.kind, term.bits, tuple(parts))
    place = random.choice((THREAD, BLOCK, SIZE, GRID))
    bit = random.choice((1, 2, 4, 5, 6, 8, 9, 15, 16, 24, 30, 31))
    changes = (
        place,
        apply("+", term, random.choice((1, 32, -1))),
        apply("*", term, random.choice((2, 65536, 65537))),
        apply("&", term, 2**bit - 1),
        apply("&", term, -(2**bit)),
        apply("^", term, -1),
        apply("<<", term, bit),
        apply(">>", term, bit),
        apply("<<", apply(">>", term, bit), bit),
        apply("+", term, apply(">>", place, bit)),
        apply("+", term, apply("<<", place, bit)),
        apply("+", term, apply("==", place, random.choice((0, 64, 777, 1024)))),
        apply("+", term, apply("<", place, 2**bit)),
        apply("+", term, apply(">>", apply("*", cast(BLOCK, 64), SIZE), 32)),
        apply("+", term, apply(">>", apply("+", cast(PARAMETER, 64), place), 32)),
        apply(random.choice("|^-+"), term, place),
        cast(term, 32),
        Term("sign", 64, (cast(term, 32),)),
        Term("sar", 32, (cast(term, 32), number(bit))),
    )
    return cast(random.choice(changes), term.bits)


def depends_on_shape(term, axis, random, keeps_warps=True):
    """True only if it finds a thread whose value differs. Many lie where arithmetic wraps."""
    unit, max_threads = {"x": (32, 1024), "y": (1, 1024), "z": (1, 64)}[axis]
    unit = unit if keeps_warps else 1
    max_blocks = 2**31 - 1 if axis == "x" else 65535
    for _ in range(400):
        small = unit * random.randint(1, max_threads // unit // 2)
        large = small * random.randint(2, max_threads // small)
        blocks = random.choice((1, 7, 2000, max_blocks * small // large))
        blocks = min(blocks, max_blocks * small // large)
        total = blocks * large
        edge = random.choice((0, 777, 2**16, 2**31, 2**32, total, random.randrange(total)))
        index = (edge + random.choice((0, random.randint(-large, large)))) % total
        parameter = random.choice((random.getrandbits(32), 2**32 - random.randint(1, large)))
        values = {
            term.value(
                dict(zip(PLACES, (index % n, index // n, n, total // n), strict=True), p=parameter)
            )
            for n in (small, large)
        }
        if len(values) == 2:
            return True
    return False
