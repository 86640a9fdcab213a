import pytest
import rdflib

from rubricator.core.domain.labels import format_path
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.util.errors import RubricatorError

SKOS = """
@prefix : <http://example.org/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
:a a s:Concept; s:prefLabel "Tiere"@de, "Animals"@en-GB; s:narrower :b .
:b a s:Concept; s:prefLabel "Cats/dogs"@en; s:definition "Pets"@en .
:c a s:Concept; s:prefLabel "Fish"@en; s:broader :a, :z; s:scopeNote "Wet" .
:z a s:Concept; s:prefLabel "Zoo"; s:broader :z .
:old a s:Concept; s:prefLabel "Old"@en; <http://www.w3.org/2002/07/owl#deprecated> true .
:set a s:Collection; s:prefLabel "Set"@en .
"""
SKOS_XL = """
@prefix : <http://example.org/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix x: <http://www.w3.org/2008/05/skos-xl#> .
:a a s:Concept; x:prefLabel [ x:literalForm "cereals"@en ], [ x:literalForm "Getreide"@de ] .
:b a s:Concept; s:broader :a; x:prefLabel [ x:literalForm "barley"@en ] .
"""
CODEBOOK = """<?xml version="1.0" encoding="utf-8"?><CodeBook xmlns="urn:QDA-XML:codebook:1.0"><Codes>
<Code name="A"><Description>x</Description><Code name="I/O"/></Code></Codes></CodeBook>"""


@pytest.fixture
def tree(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_text(content, encoding="utf-8", newline="")
        return {format_path(path): text for path, text in read_label_file(tmp_path / name, **options).items()}

    return read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('Label,Description\nA/B,"x, y"\nC,\n', {"A/B": "x, y", "C": ""}),
        ("name,description\nA,x\n", {"A": "x"}),
        ("Name\nAge\n", {"Name": "", "Age": ""}),
        ("label\nA/B\n", {"A/B": ""}),
        ("A > B\r\n\r\nSigns, Symptoms\r\n", {"A/B": "", "Signs, Symptoms": ""}),
        ("A\n  B\n    C\n  D\nE\n", dict.fromkeys(["A", "A/B", "A/B/C", "A/D", "E"], "")),
        ("- A\n\t* B\n- -5\n", dict.fromkeys(["A", "A/B", "-5"], "")),
        ("id,name,parent_id\n2,B,1\n1,A,\n", {"A/B": "", "A": ""}),
        ("Category,Description\nA,x\n", {"A": "x"}),
        ("code,name,parent\n1,A,0\n2,B,1\n", {"A": "", "A/B": ""}),
        ("parent,child\nA,B\nB,C\n", {"A/B": "", "A/B/C": ""}),
        ("Category,Label\nA,Other\nB,Other\n", {"A/Other": "", "B/Other": ""}),
        ("Level 1;Level 2;Description\nA;B;x\n;C;\nD;;\n", {"A/B": "x", "A/C": "", "D": ""}),
        ("Key,Parent key,Title\nk2,k1,I/O\nk1,,A\nk3,k3,B\n", {"A/I\\/O": "", "A": "", "B": ""}),
        (
            "Ids\t\t\tTiers\t\nUnique ID\tParent\tName\tTier 1\tTier 2\n5\t\tA\tA\t\n6\t5\tB\tA\tB\n",
            {"A": "", "A/B": ""},
        ),
        ("label,parent\nA/B,A\nC,A/B\n", {"A/B": "", "A/B/C": ""}),
        ("no,name,above\n1,A,\n2,B,1.0\n", {"A": "", "A/B": ""}),
        ("#,label,description\n1,A,x\n", {"A": "x"}),
        ("# Labels\n## A\n- **Other**: x\n## B\n- Other\n", {"A": "", "A/Other": "x", "B": "", "B/Other": ""}),
        ("A\nB\nAn example:\n```\nC\n```", dict.fromkeys(["A", "B", "An example"], "")),
        ("A:\n├── B\n│   └── C\n", dict.fromkeys(["A", "A/B", "A/B/C"], "")),
        ("A/B\nA/C\nD > E\n", dict.fromkeys(["A/B", "A/C", "D/E"], "")),
        ("Code,Description\nA,x\n", {"A": "x"}),
        ("# Version: 1\n1 - A\n22 - A > CD/DVD\n", {"A": "", "A/CD\\/DVD": ""}),
        ("TCP/IP\n  I/O\n", {"TCP\\/IP": "", "TCP\\/IP/I\\/O": ""}),
        ("A\n  A/B\n", {"A": "", "A/B": ""}),
        ("Here it is:\n```text\nA\n// later\n#1 wish\n```\nEnjoy!", {"A": "", "#1 wish": ""}),
        ("#cats\n#dogs\n", {"#cats": "", "#dogs": ""}),
        ('# Made in May\nlabel,description\nA,"x\n# y"\n', {"A": "x\n# y"}),
        ("| Label | Description |\n|---|---|\n| A | x |\n", {"A": "x"}),
        ('"Signs, Symptoms"\nOver 1,000\n', {"Signs, Symptoms": "", "Over 1,000": ""}),
        ('[{"id": 1, "text": "A", "prefixKey": null}, "B/C"]', {"A": "", "B/C": ""}),
        (CODEBOOK, {"A": "x", "A/I\\/O": ""}),
        (SKOS_XL, {"cereals": "", "cereals/barley": ""}),
    ],
)
def test_a_table_or_a_list(tree, content, expected):
    assert tree("labels.txt", content) == expected


def test_skos_in_either_syntax(tree):
    expected = {"Animals": "", "Animals/Cats\\/dogs": "Pets", "Animals/Fish": "Wet", "Zoo": ""}
    as_xml = rdflib.Graph().parse(data=SKOS).serialize(format="xml")
    assert tree("a.ttl", SKOS) == tree("a.rdf", as_xml) == tree("a.xml", as_xml) == expected
    assert "Tiere/Fish" in tree("a.ttl", SKOS, language="de")


def test_a_label_studio_config(tree):
    config = (
        '<View><Text name="t"/><Taxonomy><Choice value="A"><Choice value="I/O" hint="x"/></Choice></Taxonomy></View>'
    )
    assert tree("a.xml", config) == {"A": "", "A/I\\/O": "x"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "label,parent\nA,B\nB,A\n", "its own ancestor"),
        ("a.txt", "".join(f"{' ' * 2 * depth}x\n" for depth in range(40)), "32 levels"),
        ("a.txt", "\n".join(map(str, range(10_001))), "over 10,000 labels"),
        ("a.ttl", "not turtle", "cannot be read as a SKOS"),
        ("a.xml", "<View>" * 5000 + "</View>" * 5000, "cannot be read"),
        ("a.xml", "<View/>", "holds no labels"),
        ("a.csv", "uri,notation,label_en\nhttp://a.org/1,,pottery\n", "no column of labels"),
        ("a.txt", "1\tA\n2\tB\n", "no column of labels"),
        ("a.csv", "id,name,parent\n1,A,\n2,B,1\n3,C,9\n", "no row's id"),
        ("a.txt", '{"A": ["B"]}', "no flat list"),
        ("a.json", '[{"text": "a", "label": "b"}]', "no flat list"),
        ("a.yaml", "labels:\n  - A\n", "no kind of label file"),
        ("a.txt", "<html><p>A</p></html>", "no kind of label file"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_tree_names_its_fault(tree, name, content, message):
    with pytest.raises(RubricatorError, match=message):
        tree(name, content)


def test_an_odd_address_in_skos_is_passed_over_quietly(tree, caplog):
    as_xml = rdflib.Graph().parse(data=SKOS).serialize(format="xml").replace("org/set", "org/a set")
    assert "Zoo" in tree("a.rdf", as_xml) and not caplog.records


def test_a_bad_label_file_advises_no_choice_that_only_documents_have(tmp_path):
    for content, encoding in ((b"\x89PNG\r\n\x1a\n" + bytes(range(256)), None), (b"sp\xe4t", "utf-8")):
        (tmp_path / "a.txt").write_bytes(content)
        with pytest.raises(RubricatorError, match="Save it as") as raised:
            read_label_file(tmp_path / "a.txt", encoding=encoding)
        assert not raised.value.remedy


def test_what_was_guessed_about_a_label_file_is_told(tmp_path):
    (tmp_path / "a.txt").write_bytes("# Themen\nschön spät\n".encode("cp1252"))
    encoding, comments = read_label_file(tmp_path / "a.txt").notes
    assert "1252" in encoding and "Comments" in comments


def test_a_fence_in_a_cell_is_only_text(tree):
    assert tree("a.csv", 'label,description\nA,"```\nx\ny\nz\n```"\n') == {"A": "```\nx\ny\nz\n```"}
