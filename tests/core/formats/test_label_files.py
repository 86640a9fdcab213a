import pytest
import rdflib

from rubricator.core.errors import RubricatorError
from rubricator.core.formats.label_file import read_label_file
from rubricator.core.labels import format_path

SKOS = """
@prefix : <http://example.org/> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
:a a s:Concept; s:prefLabel "Tiere"@de, "Animals"@en-GB; s:narrower :b .
:b a s:Concept; s:prefLabel "Cats/dogs"@en; s:definition "Pets"@en .
:c a s:Concept; s:prefLabel "Fish"@en; s:broader :a, :z; s:scopeNote "Wet" .
:z a s:Concept; s:prefLabel "Zoo"; s:broader :z .
:old a s:Concept; s:prefLabel "Old"@en; <http://www.w3.org/2002/07/owl#deprecated> true .
:set a s:Collection; s:prefLabel "Set"@en .
"""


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
        ("a.txt", "\n".join(map(str, range(6000))), "over 5,000 labels"),
        ("a.ttl", "not turtle", "cannot be read as a SKOS"),
        ("a.xml", "<View>" * 5000 + "</View>" * 5000, "cannot be read"),
        ("a.xml", "<View/>", "holds no labels"),
    ],
    ids=["cycle", "deep", "many", "turtle", "nested", "none"],
)
def test_a_bad_tree_names_its_fault(tree, name, content, message):
    with pytest.raises(RubricatorError, match=message):
        tree(name, content)
