import pytest

from rubricator.core.formats.record import Record
from rubricator.core.formats.source import Source
from rubricator.core.util.errors import RubricatorError


def captions(texts, *, subrip=False, gap=0):
    def time(seconds):
        return f"00:{seconds // 60:02}:{seconds % 60:02}{',' if subrip else '.'}000"

    starts = [place * (3 + gap) for place in range(len(texts))]
    blocks = (
        f"{place if subrip else f'cue/{place}'}\n{time(start)} --> {time(start + 3)}\n{text}\n\n"
        for place, (start, text) in enumerate(zip(starts, texts, strict=True), 1)
    )
    return ("" if subrip else "WEBVTT\n\nNOTE made for a test\n\n") + "".join(blocks)


@pytest.fixture
def turns(tmp_path):
    def read(texts, name="a.vtt", **layout):
        (tmp_path / name).write_text(captions(texts, subrip=name.endswith(".srt"), **layout), encoding="utf-8")
        return list(Source(tmp_path / name).records())

    return read


@pytest.mark.parametrize("name", ["a.vtt", "a.srt"])
@pytest.mark.parametrize(
    "texts",
    [
        ["<v Ann Lee>How was it?</v>", "<v Bo>Late &amp; cold.</v>", "<v Bo>My point is:\n<i>never</i> again</v>"],
        ["Ann Lee: How was it?", "Bo: Late & cold.", "Bo: My point is: never again"],
        ["Ann Lee: How was it?", "[Bo]: Late & cold.", "My point is: never again"],
    ],
)
def test_each_turn_is_a_document(turns, tmp_path, name, texts):
    assert [(each.text, each.meta["speaker"], each.meta["start"], each.meta["end"]) for each in turns(texts, name)] == [
        ("How was it?", "Ann Lee", "00:00:00", "00:00:03"),
        ("Late & cold. My point is: never again", "Bo", "00:00:03", "00:00:09"),
    ]
    assert "speaker's turn" in Source(tmp_path / name).guesses[0]


def test_two_voices_in_one_caption_are_two_turns(turns):
    found = turns(["<v Ann>Ready?</v>\n<v Bo>Yes.</v>"], "a.txt")
    assert [(each.meta["speaker"], each.text) for each in found] == [("Ann", "Ready?"), ("Bo", "Yes.")]


def test_without_speakers_passages_end_with_a_sentence(turns, tmp_path):
    texts = ["Note: if a < b and c > d then", "the ferry is late.", *["The crew told us that", "it would wait."] * 30]
    passages = [each.text for each in turns(texts, "a.srt")]
    assert " ".join(passages) == " ".join(texts)
    assert len(passages) == 3 and all(text.endswith(".") for text in passages)
    assert "names no speakers" in Source(tmp_path / "a.srt").guesses[0]
    assert [each.text for each in turns(["It was", "late.", "We left."], gap=5)] == ["It was late.", "We left."]


def test_rolling_captions_give_each_line_once(turns):
    texts = [" \nthe<00:00:01.000><c> ferry</c>", "the ferry\n ", "the ferry\nwas<00:00:07.000><c> late</c>"]
    assert [each.text for each in turns(texts)] == ["the ferry was late"]


def test_nothing_is_dropped_silently(read):
    content = "1\n00:00:01,000 --> 00:00:02,000\nOne\n\nand more\n2\n00:00:0x --> 00:00:04,000\nTwo\n"
    assert read("a.srt", content) == [(7, "a caption whose times cannot be read"), ("a.srt:1", "One and more", [])]
    with pytest.raises(RubricatorError, match="holds no captions"):
        read("b.vtt", "WEBVTT\n\nOnly words\n")


def test_a_folder_of_interviews_is_one_table(turns, tmp_path):
    alone = [record for name in ("a.vtt", "b.vtt") for record in turns(["<v Ann>Ready?", "<v Bo>Yes."], name)]
    source = Source(tmp_path)
    together = [each for each in source.records() if isinstance(each, Record)]
    assert [(each.id, each.meta) for each in together] == [(each.id, each.meta) for each in alone]
    assert len({each.id for each in together}) == 4 and "speaker's turn" in source.guesses[0]
