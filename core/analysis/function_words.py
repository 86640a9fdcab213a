"""Words that say nothing of a text's subject, mostly English ones."""

FUNCTION_WORDS = frozenset(
    """
    a about after again all almost already also always am an and any anything are aren't as at be because been before
    being between both but by can can't cannot could couldn't did didn't do does doesn't doing don't each even ever
    every for from get got had has hasn't have haven't having he hello her here hi him his how i i'd i'll i'm i've if in
    into is isn't it it's its just know like many may me might more most much must my need never no nor not now of on
    one only or other our please really said same she should so some something still such tell than thanks that that's
    the their them then there there's these they this those through to too us very want was wasn't we were what what's
    when where which while who why will with won't would yet you your
    的 了 是 在 和 与 の に は を が と で
    """.split()  # noqa: SIM905
)


def is_function_word(word: str) -> bool:
    return word.casefold().replace("’", "'") in FUNCTION_WORDS
