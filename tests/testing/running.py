"""Replay any function, or run it for real, with whichever generator it takes."""

from collections import Counter

from exactpart.testing.libraries import with_each_library


def with_its_library(function, judge, seed=0, **options):
    return with_each_library([function], judge, seed, **options)[0][0]


def replay(function, make, read, **options):
    def judge(program):
        return program.replay(lambda explorer: explorer.law(lambda call: read(call(make()))))

    return with_its_library(function, judge, **options)


def run_for_real(function, make, read, runs, **options):
    def judge(program):
        with program.real() as call:
            return Counter(read(call(make())) for _ in range(runs))

    return with_its_library(function, judge, **options)
