import gzip
import json

import pytest
from colleagues import answer
from corpus import add, contents, messages

from rubricator.core.formats.share_file import read_share
from rubricator.core.inference.encoder_files import DEFAULT_ENCODER
from rubricator.core.team.merging import merge
from rubricator.core.team.sharing import hand_out, open_share
from rubricator.core.util.errors import RubricatorError


def held(share):
    entries = list(read_share(share.file).entries())
    assert len(entries) == share.documents and not any(reviews for _, reviews in entries)
    return {record.id for record, _ in entries}


def test_shares_overlap_as_asked_and_a_second_round_takes_other_documents(project, tmp_path):
    add(project, messages(100, labelled=False))
    first, second, third = map(held, hand_out(project, ["a", "b", "c/d"], tmp_path / "one", size=20, overlap=0.25))
    assert len(first) == 20 and len(first & second) == 5 and first & second == second & third == first & third
    again = [held(each) for each in hand_out(project, ["a", "b"], tmp_path / "two", size=25, overlap=0)]
    assert len(first.union(second, third, *again)) == 100
    whole = [held(each) for each in hand_out(project, ["a", "b"], tmp_path / "three", overlap=0.4)]
    assert (len(whole[0] | whole[1]), len(whole[0] & whole[1])) == (100, 25)


def test_what_is_reviewed_goes_out_for_a_second_opinion(project, tmp_path):
    add(project, messages(10))
    first, second = map(held, hand_out(project, ["a", "b"], tmp_path / "one", overlap=0.5))
    assert first == second and len(first) == 5
    add(project, messages(30, seed=1, labelled=False))
    (lone,) = hand_out(project, ["a"], tmp_path / "two", size=20)
    assert sum(each.startswith("m0") for each in held(lone)) == lone.in_common == 4 and lone.documents == 20


def test_shares_that_cannot_be_made_are_refused(project, tmp_path):
    with pytest.raises(RubricatorError, match="too few unreviewed documents"):
        hand_out(project, ["a", "b"], tmp_path)
    add(project, messages(4, labelled=False))
    hand_out(project, ["taken"], tmp_path)
    for people, overlap, cause in (
        (["a", "A"], 0, "each a different name"),
        ([" "], 0, "needs a name"),
        (["a", "taken"], 0, "there already"),
        (["a"], 20, "from 0 to 1"),
        (["a"], float("nan"), "from 0 to 1"),
    ):
        with pytest.raises(RubricatorError, match=cause):
            hand_out(project, people, tmp_path, overlap=overlap)
    assert len(list(tmp_path.glob("*.rubricator"))) == 1


def test_a_share_opens_with_its_name_and_without_an_encoder_that_is_not_here(project, tmp_path):
    add(project, messages(4, labelled=False))
    project.use_encoder(str(tmp_path / "elsewhere"))
    (share,) = hand_out(project, ["first"], tmp_path, blind=True)
    with open_share(share.file, tmp_path / "joined") as joined:
        assert (joined.annotator, joined.is_blind, joined.encoder) == ("first", True, DEFAULT_ENCODER)
        assert contents(joined)[:-1] == contents(project)[:-1] and joined.journal.next_undo() is None


def test_a_damaged_newer_or_foreign_file_is_refused_and_changes_nothing(new_team, tmp_path):
    team = new_team(2, ["first"])
    answer(team.colleagues[0], 1, "Praise")
    whole = team.files()[0].read_bytes()
    head, line = map(json.loads, gzip.decompress(whole).splitlines())

    def packed(*lines):
        return gzip.compress("\n".join(map(json.dumps, lines)).encode())

    circle = [head["labels"][0] | {"parent_id": 2}, *head["labels"][1:]]
    before, file = contents(team.lead), tmp_path / "bad.rubricator"
    for content, cause in (
        (b"", "neither a project nor a share"),
        (b"text,label\n", "neither a project nor a share"),
        (whole[:-20], "not a whole gzip file"),
        (packed(head | {"rubricator_share": 2}), "newer Rubricator"),
        (packed({"text": "an export"}), "not a share, or is damaged"),
        (packed([head]), "damaged"),
        (packed(head | {"labels": circle}), "damaged"),
        (packed(head | {"labels": head["labels"][1:]}), "damaged"),
        (packed(head, line, line | {"text": 5}), "damaged"),
        (packed(head, line | {"reviews": [line["reviews"][0] | {"yes": [99]}]}), "damaged"),
        (gzip.compress(gzip.decompress(whole).replace(b"m0-0", b"m0-\xff")), "damaged"),
    ):
        file.write_bytes(content)
        with pytest.raises(RubricatorError, match=cause):
            merge(team.lead, [file])
    with pytest.raises(RubricatorError, match="damaged"):
        open_share(file, tmp_path / "joined")
    assert contents(team.lead) == before and not (tmp_path / "joined").exists()
