#!/usr/bin/env python3
"""Prints polynomials.h: minimax fits for the math built-ins. Needs mpmath; the build does not run it."""

from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp

mp.mp.dps = 70
Function = Callable[[mp.mpf], mp.mpf]


@dataclass
class Fit:
    name: str
    meaning: str
    target: Function
    weight: Function  # Turns an error in the target into a relative error in the built-in.
    low: float
    high: float
    terms: dict[str, int]
    divisor_terms: int = 0  # Above 0, the fit is a ratio whose divisor starts with 1.


def evaluate(coefficients: list[mp.mpf], x: mp.mpf) -> mp.mpf:
    return mp.polyval(coefficients[::-1], x)


def peaks(errors: list[mp.mpf], count: int) -> list[int]:
    """The largest error in each run of one sign."""
    found = [0]
    for i, error in enumerate(errors):
        if (error > 0) != (errors[found[-1]] > 0):
            found.append(i)
        elif abs(error) > abs(errors[found[-1]]):
            found[-1] = i
    while len(found) > count:
        if len(found) == count + 1:
            found.pop(0 if abs(errors[found[0]]) < abs(errors[found[-1]]) else -1)
        else:
            weakest = min(range(len(found) - 1), key=lambda k: abs(errors[found[k]]) + abs(errors[found[k + 1]]))
            del found[weakest : weakest + 2]
    return found


def remez(fit: Fit, terms: int) -> tuple[list[mp.mpf], list[mp.mpf], mp.mpf]:
    count = terms + fit.divisor_terms + 1
    samples = 24 * count
    xs = [fit.low + (fit.high - fit.low) * mp.sin(mp.pi * (i + 0.5) / samples / 2) ** 2 for i in range(samples)]
    ys = [fit.target(x) for x in xs]
    weights = [abs(fit.weight(x)) for x in xs]
    nodes = [24 * i + 12 for i in range(count)]
    bottom = [mp.mpf(1)]
    results = []
    for _ in range(12):
        rows = [
            [xs[i] ** k for k in range(terms)]
            + [-ys[i] * xs[i] ** (k + 1) for k in range(fit.divisor_terms)]
            + [(-1) ** j * evaluate(bottom, xs[i]) / weights[i]]
            for j, i in enumerate(nodes)
        ]
        solution = list(mp.lu_solve(mp.matrix(rows), mp.matrix([ys[i] for i in nodes])))
        top, bottom = solution[:terms], [mp.mpf(1)] + solution[terms:-1]
        errors = [(evaluate(top, x) / evaluate(bottom, x) - y) * w for x, y, w in zip(xs, ys, weights)]
        results.append((top, bottom, max(map(abs, errors))))
        if len(moved := peaks(errors, count)) == count:
            nodes = moved
    return min(results, key=lambda result: result[2])


def literal(value: mp.mpf, real: str) -> str:
    with mp.workprec(24 if real == "float" else 53):
        digits, exponent = float(+value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if real == 'float' else ''}"


def define(name: str, real: str, coefficients: list[mp.mpf]) -> None:
    print(f"POLYNOMIAL({real}, {name}, {', '.join(literal(c, real) for c in reversed(coefficients))})")


def of_root(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def odd(name: str, meaning: str, function: Function, high: float, terms: dict[str, int]) -> Fit:
    target = of_root(lambda x: (function(x) - x) / x**3)
    return Fit(name, f"{meaning} = x + x^3 p(x^2)", target, of_root(lambda x: x**3 / function(x)), 0, high**2, terms)


def scaled_erfc(q: mp.mpf) -> mp.mpf:
    x = 6 / (1 - q) - 3
    return (x + 3) * mp.erfc(x) * mp.exp(x * x)


def raised_sin(peak_excess: float) -> Function:
    return lambda x: mp.sin(x) + peak_excess * (2 * x / mp.pi) ** 9


def both(single: int, double: int) -> dict[str, int]:
    return {"float": single, "double": double}


ERF_OVER_X = of_root(lambda x: mp.erf(x) / x)
FITS = [
    Fit("exp_tail", "exp(x) = 1 + x p(x)", lambda x: mp.expm1(x) / x, lambda x: x / mp.exp(x), -0.3467, 0.3467, both(5, 11)),
    Fit("exp2_tail", "2^x = 1 + x p(x)", lambda x: (2**x - 1) / x, lambda x: x / 2**x, -0.5, 0.5, both(5, 11)),
    Fit("expm1_tail", "expm1(x) = x + x^2 p(x)", lambda x: (mp.expm1(x) - x) / x**2, lambda x: x**2 / mp.expm1(x), -0.3467, 0.3467, both(5, 11)),
    Fit("log_tail", "log(1 + x) = x + x^2 p(x)", lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x), -0.2929, 0.4143, {"float": 8}),
    odd("atanh_tail", "atanh(x)", mp.atanh, 0.1716, both(3, 7)),
    Fit("atanh_far_tail", "atanh(x) = x + x^3 / 3 + x^5 p(x^2)", of_root(lambda x: (mp.atanh(x) - x - x**3 / 3) / x**5), lambda z: z * z, 0, 0.02945, {"double": 7}),
    odd("sin_wide_tail", "Over a half turn, sin(x)", raised_sin(2**-24), 1.62, {"float": 4}),
    odd("sin_wide_tail", "Over a half turn, sin(x)", raised_sin(2**-53), 1.62, {"double": 8}),
    odd("sin_tail", "Over a quarter turn, sin(x)", mp.sin, 0.83, both(3, 6)),
    Fit("cos_tail", "Over a quarter turn, cos(x) = 1 + x^2 p(x^2)", of_root(lambda x: (mp.cos(x) - 1) / x**2), lambda z: z, 0, 0.69, both(4, 7)),
    odd("atan_tail", "atan(x)", mp.atan, 1, both(7, 19)),
    odd("asin_tail", "asin(x)", mp.asin, 0.5, both(5, 12)),
    Fit("erf_ratio", "erf(x) = x p(x^2) / divisor(x^2)", ERF_OVER_X, lambda z: 1 / ERF_OVER_X(z), 0, 16, {"float": 6}, 5),
    Fit("erf_near_zero", "erf(x) = x p(x^2)", ERF_OVER_X, lambda z: 1 / ERF_OVER_X(z), 0, 1, {"double": 12}),
    Fit("erfc_scaled", "erfc(x) = exp(-x^2) p((x - 3) / (x + 3)) / (x + 3)", scaled_erfc, lambda q: 1 / scaled_erfc(q), -1, 0.81, both(10, 23)),
]


def main() -> None:
    print("/* polynomials.h: written by fit.py, then formatted. Coefficients run from the highest power down. */")
    for fit in FITS:
        print(f"\n/* {fit.meaning} */")
        for real, terms in fit.terms.items():
            top, bottom, error = remez(fit, terms)
            print(f"/* Relative error {float(error):.1e}. */")
            define(fit.name, real, top)
            if fit.divisor_terms:
                define(f"{fit.name}_divisor", real, bottom)


if __name__ == "__main__":
    main()
