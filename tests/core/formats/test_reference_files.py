import pytest
import rispy

from rubricator.core.formats.label_file import is_label_tree
from rubricator.core.formats.latex_text import plain_text
from rubricator.core.formats.source import Source
from rubricator.core.io.exporting import export_file
from rubricator.core.io.importing import import_files
from rubricator.core.util.errors import RubricatorError

BIBTEX = r"""% Exported today
@string{hs = "Harbour"}
@comment{jabref-meta: groups;}
@Article{piers,
  Title = {Salt spray and {P}ier timber},
  author = {M{\"u}ller, Anna and {Ports and Piers Ltd}},
  % checked
  journal = hs # " Studies",
  abstract = {Rot rose by 40%
     in nine years.},
  keywords = {rot; timber}, year = 2020, doi = {10.1/a\_b--c},
}
"""
TAGGED = """%0 Journal Article
%A Müller, Anna
%A Ports and Piers Ltd
%T Salt spray and Pier timber
%J Harbour Studies
%D 2020
%K rot
timber
%R 10.1/a_b--c
%X Rot rose by 40%
in nine years.

"""
XML = """<?xml version="1.0" encoding="UTF-8"?><xml><records><record><database name="a.enl">a.enl</database>
<rec-number>1</rec-number><ref-type name="Journal Article">17</ref-type><contributors><authors>
<author><style>Müller, Anna</style></author><author>Ports and Piers Ltd</author></authors></contributors>
<titles><title><style>Salt spray and </style><style face="italic">Pier</style><style> timber</style></title>
<secondary-title>Harbour Studies</secondary-title></titles><dates><year><style>2020</style></year></dates>
<keywords><keyword>rot</keyword><keyword>timber</keyword></keywords>
<electronic-resource-num>10.1/a_b--c</electronic-resource-num>
<abstract><style>Rot rose by 40%&#xD;in <i>nine</i> years.</style></abstract></record></records></xml>"""


@pytest.mark.parametrize(
    ("name", "content"), [("a.bib", BIBTEX), ("a.txt", BIBTEX), ("a.enw", TAGGED), ("a.txt", TAGGED), ("a.xml", XML)]
)
def test_references_come_back_as_ris(new_project, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    project = new_project(labels={})
    import_files(project, [Source(tmp_path / name)])
    export_file(project, tmp_path / "out.ris")
    (reference,) = rispy.loads((tmp_path / "out.ris").read_text(encoding="utf-8"))
    reference.pop("id")
    assert reference == {
        "type_of_reference": "JOUR",
        "title": "Salt spray and Pier timber",
        "abstract": "Rot rose by 40% in nine years.",
        "authors": ["Müller, Anna", "Ports and Piers Ltd"],
        "secondary_title": "Harbour Studies",
        "keywords": ["rot", "timber"],
        "year": "2020",
        "doi": "10.1/a_b--c",
    }


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"{\'E}cole, na\"{\i}ve, \v{S}koda, Fran\c cois, Mart\'\i n", "École, naïve, Škoda, François, Martín"),
        (r"{\L}{\'o}d{\'z}, Stra\ss e, S{\o}ren, Erd\H{o}s", "Łódź, Straße, Søren, Erdős"),
        (r"50% & 5\% of $5-$10, US$ 5 or US$ 6, \$7, R\&D", "50% & 5% of $5-$10, US$ 5 or US$ 6, $7, R&D"),
        (r"\emph{in vivo} {\it E. coli} \textbf{{DNA}}", "in vivo E. coli DNA"),
        (r"$\alpha$-helix, CO$_2$, $p<0.05$, $\frac{a}{b}$, 5 \pm 1", r"α-helix, CO_2, p<0.05, $\frac{a}{b}$, 5 ± 1"),
        (r"Fig.~2 has ~50 in 1990--95, ``so'' {\textless}3", "Fig. 2 has ~50 in 1990–95, “so” <3"),
        (r"C:\Users and \url{http://a.example/~b--c}", r"C:\Users and http://a.example/~b--c"),
    ],
)
def test_latex_is_decoded_and_plain_signs_stay(written, expected):
    assert plain_text(written) == expected


def test_no_bibtex_entry_is_lost_silently(read):
    rows = read(
        "a.bib",
        "@book{a, title = {One}}\n@book{a, title = {Two}}\n@book{b, title = {Three}, title = {and more}}\n"
        "@book{c, title = {Never closed,\n@book{d, title = {Five}},\n abstract = {Cut off}}\n@book{e, title = {Six}}",
    )
    assert [row[1] for row in rows if len(row) == 3] == ["One", "Two", "Three and more", "Five", "Six"]
    assert [row[0] for row in rows if len(row) == 2] == [4, 5]


def test_a_second_title_or_abstract_joins_the_first(read):
    ris = "TY  - JOUR\nTI  - Piers\nAB  - They rot.\nTI  - Les jetées\nTI  - Piers\nAB  - Elles pourrissent.\nER  - \n"
    assert read("a.ris", ris) == [(None, "Piers Les jetées\nThey rot. Elles pourrissent.", [])]


def test_tagged_references_end_where_the_next_starts(read):
    rows = read("a.enw", "%0 Book\n%T One\n%X Of these, 5\n% were late\n%0 Thesis\n%T Two\n")
    assert [text for _, text, _ in rows] == ["One\nOf these, 5 % were late", "Two"]


def test_endnote_xml_is_no_label_tree(tmp_path):
    (tmp_path / "a.xml").write_text(XML, encoding="utf-8")
    (tmp_path / "b.xml").write_text('<View><Choice value="A"/></View>')
    assert [is_label_tree(tmp_path / name) for name in ("a.xml", "b.xml", "none.xml")] == [False, True, True]


def test_endnote_xml_expands_no_entities(read, tmp_path):
    (tmp_path / "other.txt").write_text("other")
    declared = f'<!DOCTYPE xml [<!ENTITY a "inner"><!ENTITY b SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    content = f"{declared}<xml><records><record><titles><title>A &a; &b;</title></titles></record></records></xml>"
    assert read("a.xml", content) == [(None, "A &a; &b;", [])]


def test_control_characters_in_endnote_xml_become_spaces(read):
    assert read("a.xml", XML.replace("Rot rose by", "Rot\x02rose&#xB;by")) == read("b.xml", XML)
    assert read("c.xml", XML.replace("UTF-8", "UTF-16").replace("Rot", "Łot").encode("utf-16"))[0][1].count("Łot") == 1


def test_endnote_xml_that_is_cut_short_is_refused(read):
    with pytest.raises(RubricatorError, match="cannot be read as EndNote's XML"):
        read("a.xml", XML[:-40])
