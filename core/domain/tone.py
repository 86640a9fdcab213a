"""Recognising labels that are about how something is said, and not about its subject."""

from rubricator.core.domain.labels import LabelTree
from rubricator.core.domain.words import WORD

_NAMES = {
    "positive": """positive pos praise compliment compliments gratitude satisfied satisfaction happy good favourable
        favorable promoter positiv lob zufrieden positif satisfait positivo positiva satisfecho positief""",
    "negative": """negative neg complaint complaints criticism dissatisfied dissatisfaction unsatisfied unhappy bad poor
        unfavourable unfavorable detractor negativ kritik beschwerde unzufrieden négatif négative insatisfait negativo
        negativa insatisfecho negatief""",
    "neutral": "neutral neutre neutro neutraal",
}
_POLARITY_OF = {word: polarity for polarity, words in _NAMES.items() for word in words.split()}
_BESIDE_A_POLARITY = """and or very mostly somewhat general overall sentiment tone feedback comment comments review
    reviews experience sehr très muy"""
_FEELINGS = """anger angry joy sadness sad fear afraid anxious anxiety worried surprise disgust love optimism pessimism
    happiness frustration frustrated annoyed disappointed disappointment calm excited sarcasm sarcastic irony ironic
    polite impolite rude toxic offensive abusive formal informal urgent urgency emotion sentiment tone mixed"""

# Model-written. A text that has a tone resembles these more than it resembles the word for that tone.
_EXAMPLES = {
    "positive": (
        "This was excellent, and I am very happy.",
        "Thank you so much for your help!",
        "Everything was fine, I have no complaints.",
        "Friendly, quick and well done.",
    ),
    "negative": (
        "This was terrible, and I am very disappointed.",
        "It did not work and nobody helped me.",
        "I had to wait far too long. It should be better.",
        "Poor, rude and not worth it.",
    ),
    "neutral": (
        "I have a question: how do I do this?",
        "It is on Tuesday at ten.",
        "I do not know. I have no opinion.",
        "Here are the details.",
    ),
}


def polarity_of(name: str) -> str:
    """Of a name that says nothing but one, as "Very negative" does and "Gram-negative" does not. Otherwise empty."""
    words = [word for word in WORD.findall(name.casefold()) if word not in _BESIDE_A_POLARITY.split()]
    polarities = {_POLARITY_OF.get(word, "") for word in words if not word.isdigit()}
    return polarities.pop() if len(polarities) == 1 else ""


def examples_of_tone(name: str) -> tuple[str, ...]:
    return _EXAMPLES.get(polarity_of(name), ())


def share_about_tone(tree: LabelTree) -> float:
    """Of the leaves. It is 0 unless there are two, since one tone is told from another."""
    leaves = [label.name for label in tree if tree.is_leaf(label.id)]
    feelings = set(_FEELINGS.split())
    count = sum(bool(examples_of_tone(name)) or name.casefold().removeprefix("not ") in feelings for name in leaves)
    return count / len(leaves) if count > 1 else 0.0
