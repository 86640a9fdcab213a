import pytest

from rubricator.core.formats.source import Source


def texts(rows):
    return [row[1] for row in rows]


@pytest.mark.parametrize("lines", [9, 300])
def test_cells_of_many_lines_do_not_hide_the_delimiter(read, lines):
    letters = ["\n".join(f"Point {point} of trip {trip} is a lamp" for point in range(lines)) for trip in range(30)]
    rows = "".join(f'F-{trip},"{letter}"\n' for trip, letter in enumerate(letters))
    assert texts(read("a.csv", "Ticket no,Customer wrote\n" + rows)) == letters


@pytest.mark.parametrize("rows_before", [0, 500])
def test_quotes_escaped_with_backslashes(read, rows_before):
    content = "text,id\n" + "plain,0\n" * rows_before + '"It says \\"open\\", see C:\\temp\nand \\"go\\"",1\nlast,2\n'
    assert texts(read("a.csv", content))[rows_before:] == ['It says "open", see C:\\temp\nand "go"', "last"]


def test_an_escaped_quote_before_a_delimiter(read, tmp_path):
    assert texts(read("a.csv", 'text,n\n"It is 5\\", or so",1\n"a\\\\b",2\n')) == ['It is 5", or so', "a\\b"]
    assert '\\" is read as a quote' in Source(tmp_path / "a.csv").guesses[0]


def test_backslashes_in_ordinary_csv_stay(read):
    content = 'text,n\n"See C:\\dir\\",1\n"a \\""b\\"" \\\\c",2\n'
    assert texts(read("a.csv", content)) == ["See C:\\dir\\", 'a \\"b\\" \\\\c']


@pytest.mark.parametrize("header", ["id, text, label", '"id", "text", "label"', "id,text,label"])
@pytest.mark.parametrize("sign", ",;")
def test_a_space_after_each_delimiter(read, tmp_path, header, sign):
    content = f'{header}\n1, "Late,cold, and ""wet""", a\n2, Fine, \n'.replace(",", sign)
    assert read("a.csv", content) == [("1", f'Late{sign}cold{sign} and "wet"', ["a"]), ("2", "Fine", [])]
    assert "the space after each" in Source(tmp_path / "a.csv").guesses[0]


@pytest.mark.parametrize("content", ["id,text\n1, one\n2,  two\n", "id, text,n\n1, one,1\n2,  two,2\n"])
def test_leading_spaces_in_ordinary_csv_stay(read, content):
    assert texts(read("a.csv", content)) == [" one", "  two"]
