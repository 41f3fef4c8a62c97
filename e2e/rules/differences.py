"""Reads [call, point] pairs as JSON, and writes each gradient, by differences in as many bits as they need."""

import json
import sys

import mpmath as mp


def inverse(f, y, guess):
    return mp.findroot(lambda x: mp.log(f(x) / y), guess)


def erfcinv(y):
    return mp.erfinv(1 - y) if y > 1e-3 else inverse(mp.erfc, y, mp.sqrt(-mp.log(y)))


def erfcx(x):
    return mp.exp(x * x) * mp.erfc(x) if x < 1e4 else mp.hyperu(0.5, 0.5, x * x) / mp.sqrt(mp.pi)


def norm(*parts):
    return mp.sqrt(sum(part * part for part in parts))


FUNCTIONS = {
    **vars(mp),
    **dict.fromkeys(["hypot", "norm3d", "norm4d"], norm),
    **dict.fromkeys(["rhypot", "rnorm3d", "rnorm4d"], lambda *parts: 1 / norm(*parts)),
    "rsqrt": lambda x: 1 / mp.sqrt(x),
    "rcbrt": lambda x: 1 / mp.cbrt(x),
    "pow": mp.power,
    "exp2": lambda x: 2**x,
    "exp10": lambda x: 10**x,
    "log2": lambda x: mp.log(x, 2),
    "erfcx": erfcx,
    "erfcinv": erfcinv,
    "normcdf": mp.ncdf,
    "normcdfinv": lambda y: -mp.sqrt(2) * erfcinv(2 * y),
    "lgamma": lambda x: mp.loggamma(x).real,
    "tgamma": mp.gamma,
    "jn": mp.besselj,
    "yn": mp.bessely,
    "y0": lambda x: mp.bessely(0, x),
    "y1": lambda x: mp.bessely(1, x),
    "cyl_bessel_i0": lambda x: mp.besseli(0, x),
    "cyl_bessel_i1": lambda x: mp.besseli(1, x),
}


def value(call, point):
    return eval(call, FUNCTIONS, dict(zip("xyzw", point)))


def slope(call, point, index):
    for bits in (320, 1280, 3600):
        with mp.workprec(bits):
            step = mp.ldexp(1, min(mp.frexp(point[index])[1], 0) - 100)
            sides = [[x + sign * step * (i == index) for i, x in enumerate(point)] for sign in (1, -1)]
            above, below = (value(call, side) for side in sides)
            if abs(above - below) > abs(above) * mp.ldexp(1, 80 - bits):
                return (above - below) / (2 * step)
    return mp.mpf(0)


def describe(call, numbers):
    point = [mp.mpf(number) for number in numbers]
    with mp.workprec(320):
        result = value(call, point)
    # A fraction and an exponent, since a slope can be out of the range of double.
    parts = [mp.frexp(slope(call, point, index)) for index in range(len(point))]
    slopes = [[float(fraction), max(-9999, min(9999, exponent))] for fraction, exponent in parts]
    return {"size": max(-9999, min(9999, mp.frexp(result)[1])), "slopes": slopes}


json.dump([describe(call, point) for call, point in json.load(sys.stdin)], sys.stdout)
