import pytest

from rubricator.core.analysis.function_words import function_words
from rubricator.core.analysis.language import language_name, language_shares, languages_of

ENGLISH = [f"We had to wait {number} minutes before anyone came to help us." for number in range(27)]
GERMAN = [f"Wir mussten {number} Minuten warten, bis uns jemand geholfen hat." for number in range(3)]
UNTOLD = ["Nothing", "ok", "n/a", "", "@jo_b @ana http://t.co/aXb #fail", "Maria Rossi, Giuseppe Bianchi", "4 5 1,2 7"]


def test_a_tenth_in_another_language_shows():
    assert language_shares(ENGLISH + GERMAN + UNTOLD * 9) == pytest.approx({"en": 0.9, "de": 0.1})
    assert list(map(language_name, languages_of(GERMAN + ENGLISH))) == ["English", "German"]


def test_short_texts_and_a_stray_one_make_no_language():
    assert language_shares(UNTOLD) == {} and languages_of(UNTOLD) == ["en"]
    assert languages_of(ENGLISH + GERMAN[:1] * 5) == ["en"]


def test_one_text_is_enough_where_there_is_no_other():
    assert languages_of(["这家餐厅的服务很好，但是价格太贵了"]) == ["zh"]


def test_function_words_follow_the_language_and_spare_negations():
    assert {"die", "war"} <= function_words(["de"]) - function_words(["en"])
    assert not {"not", "don't", "too", "nicht", "kein", "sehr", "gut", "pas"} & function_words(["en", "de", "fr"])
    assert "the" not in function_words(["fi"])
