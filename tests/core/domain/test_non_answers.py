from rubricator.core.domain.non_answers import is_non_answer


def test_ways_of_declining_are_told_from_short_answers():
    declining = (
        "Did not answer|N/A|n.a|#N/A|-|...|?|xxx|-99|(blank)|[No response]|no further comments, thanks|"
        "Prefer not to say|Doesn’t apply|keine Angabe|k. A.|Pas de réponse|Sin comentarios|"
        "Não respondeu|n.v.t|Нет ответа|無回答"
    )
    answers = (
        "Nothing|None|Everything|No|Nichts|Rien|nothing to add|No complaints|not good|don't know|5|:)|👍|+++|"
        "No answer on the phone|Nobody answered|The answer is no|Thank you|Good feedback|You did not answer my question"
    )
    assert [each for each in declining.split("|") if not is_non_answer(each)] == []
    assert [each for each in answers.split("|") if is_non_answer(each)] == []
