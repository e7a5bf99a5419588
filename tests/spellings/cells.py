"""A row is one spelling in one setting, and a cell is one question that is put to it."""

import signal
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from random import Random

import exactpart as ep

from .comparison import claims_nothing, difference, same_claim
from .families import FAMILIES
from .questions import FOR_ALL_N, OF_ONE_STATE, QUESTIONS, TINY, Occasion, draw_occasion
from .settings import FLOAT, MODES, NUMBER, PLACES, SYMBOL, Setting, draw_setting
from .spellings import DEVICES, FORMS, has_form, spell

RIGHT, REFUSED, TIMED_OUT, WRONG = "right", "refused", "timed out", "wrong"
UNCHECKED = "unchecked"  # the spelling is answered, and the named family is refused
OUTCOMES = RIGHT, REFUSED, TIMED_OUT, UNCHECKED, WRONG


@dataclass(frozen=True)
class Row:
    family: str
    spelling: str
    setting: Setting

    def __str__(self):
        return f"{self.spelling.replace('{', '').replace('}', '')}; {self.setting}"


@dataclass(frozen=True)
class Cell:
    row: Row
    question: str
    occasion: Occasion
    outcome: str
    reason: str

    def __str__(self):
        return "\t".join(map(str, (self.question, self.reason, self.row, self.occasion)))


def draw_row(rng, family=None, form=None, devices=None, place=None, mode=None):
    """Draw whatever is not given."""
    form = form or rng.choice(list(FORMS))
    family = family or rng.choice([name for name, x in FAMILIES.items() if has_form(x, form)])
    devices = devices or rng.sample(DEVICES, rng.choice((1, 1, 1, 2, 3)))
    place = place or rng.choice(["alone"] * 6 + ["with_prior", *PLACES])
    setting = draw_setting(rng, FAMILIES[family], place, mode or rng.choice([SYMBOL, *MODES]))
    return Row(family, spell(rng, FAMILIES[family], form, devices), setting)


def draw_questions(rng, row, share_large):
    """List (name, occasion) for each question that suits the row.

    This share of the questions on one state have more than five items. Fewer of the others do,
    and fewer still where a whole law is costly.
    """
    symbols = len(row.setting.values(SYMBOL))
    is_costly = symbols > 0 or row.setting.place != "alone"
    for name, question in QUESTIONS.items():
        if symbols in question.symbols:
            share = share_large if name in OF_ONE_STATE else share_large / (8 if is_costly else 2)
            is_large = rng.random() < share
            items = [n for n in question.items if (n not in TINY) == is_large] or question.items
            weights = [min(1, 40 / n) for n in items]  # the cost grows with n
            (n,) = rng.choices(items, weights)
            yield name, draw_occasion(rng, n, None if symbols else rng.choice((None, 15)))


class OutOfTime(BaseException):
    """Not an `Exception`, so that no handler in the package takes it for its own."""


@contextmanager
def cpu_limit(seconds):
    """Raise `OutOfTime` after so much CPU time, even if a finaliser or ctypes hides the first.

    The time is up as if by Ctrl-C, which the package holds back while z3's objects are in use.
    """
    interrupted = False

    def interrupt(signal_number, frame):
        nonlocal interrupted
        interrupted = True
        raise OutOfTime

    on_ctrl_c = signal.signal(signal.SIGINT, interrupt)
    on_timer = signal.signal(signal.SIGPROF, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, on_timer)
        signal.signal(signal.SIGINT, on_ctrl_c)
        if interrupted:
            raise OutOfTime


@lru_cache(maxsize=1)
def spelt_model(row):
    return row.setting.build(FAMILIES[row.family], row.spelling)


@lru_cache(maxsize=1000)
def named_model(family, setting, keeps_symbols):
    """Give the named family in this setting, with exact numbers typed wherever they can be."""
    exactly = (NUMBER, FLOAT) if keeps_symbols else (NUMBER, FLOAT, SYMBOL)
    return setting.build(FAMILIES[family], FAMILIES[family].named, exactly)


def attempt(work):
    """Give an answer, or the package's own error."""
    try:
        return work()
    except ep.ExactpartError as error:
        return error


def judge(row, name, occasion):
    """Give a cell's outcome, and the reason for it."""
    question, symbols = QUESTIONS[name], row.setting.values(SYMBOL)
    named = partial(named_model, row.family, row.setting, question.seeks_parameters)

    def answer_of(model):
        if question.against_named:
            return question.ask(model(), named(), occasion)
        return question.ask(model(), occasion)

    answer = attempt(lambda: answer_of(partial(spelt_model, row)))
    if isinstance(answer, ep.InternalError):
        return WRONG, repr(answer)
    if isinstance(answer, Exception) and claims_nothing(answer):
        return REFUSED, str(answer)
    if question.against_named and answer is True:
        return RIGHT, ""
    expected = attempt(lambda: answer_of(named))
    if isinstance(expected, ep.InternalError):
        return WRONG, f"the named family raises {expected!r}"
    if isinstance(expected, Exception) and claims_nothing(expected):
        return UNCHECKED, str(expected)
    if same_claim(answer, expected):
        return RIGHT, ""
    is_formula = symbols and not question.seeks_parameters and not isinstance(answer, Exception)
    if is_formula and isinstance(expected, Exception) and "probability 0" in str(expected):
        return UNCHECKED, str(expected)  # it holds only at values where the sample can occur
    if isinstance(answer, Exception) or isinstance(expected, Exception):
        return WRONG, f"it gives {answer!r:.300}, and the named family {expected!r:.300}"
    if question.against_named:
        return WRONG, "it differs from the named family"
    if fault := difference(answer, expected, symbols):
        return WRONG, fault
    return RIGHT, ""


def run_cell(row, name, occasion, seconds):
    """Judge a cell within so much CPU time. An exception that is not the package's is wrong."""
    try:
        with cpu_limit(seconds):
            return judge(row, name, occasion)
    except OutOfTime:
        return TIMED_OUT, ""
    except Exception as error:
        return WRONG, f"it raises {error!r:.300}"


@cache
def warm_up():
    """Ask each question once with no limit, so that no limit interrupts a lazy import."""
    for mode in SYMBOL, NUMBER:
        rng = Random(0)
        row = draw_row(rng, "crp", "eppf", ["Gamma"], "alone", mode)
        for name, occasion in draw_questions(rng, row, share_large=0):
            with suppress(Exception):  # the cells will report it
                judge(row, name, occasion)


def run_row(row, questions, seconds, most_timeouts):
    """List the row's cells. A spelling that is slow for one question is so for most: so stop."""
    warm_up()
    timeouts = 0
    for name, occasion in questions:
        outcome, reason = run_cell(row, name, occasion, seconds)
        yield Cell(row, name, occasion, outcome, reason)
        timeouts += outcome == TIMED_OUT
        if timeouts == most_timeouts:
            return


def draw_cells(seed, share_large, rounds=1, **choices):
    """Give the row that a seed draws, and so many rounds of its questions in a random order.

    Those that start a search for a proof come once, and last, since a timeout ends the row.
    """
    rng = Random(seed)
    row = draw_row(rng, **choices)
    drawn = [asked for _ in range(rounds) for asked in draw_questions(rng, row, share_large)]
    rng.shuffle(drawn)
    plain = dict.fromkeys(asked for asked in drawn if asked[0] not in FOR_ALL_N)
    proving = {name: occasion for name, occasion in drawn if name in FOR_ALL_N}
    return row, [*plain, *proving.items()]
