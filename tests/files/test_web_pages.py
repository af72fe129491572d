import quopri

import pytest

from supplier_agent.files.pages import read_pages
from supplier_agent.text.errors import InputError

PAGE = """<!-- saved from url=(0021)https://quill.example -->
<!DOCTYPE html><html><head><title>Quill’s terms</title><style>p { color: red }</style></head><body>
<section>The fee is <del>$5</del> $9&nbsp;a
year.</section><table><tr><td>Term<td>12 months<tr><td>Law<td>Ohio</table>
<p>Renews: <input type=checkbox> Yes <input type=checkbox checked> No</p></body></html>"""
ARCHIVE = (
    b'From: <Saved by Blink>\r\nContent-Type: multipart/related; boundary="b"\r\n\r\n--b\r\nContent-Type: text/html\r\n'
    b"Content-Transfer-Encoding: quoted-printable\r\n\r\n" + quopri.encodestring(PAGE.encode()) + b"\r\n--b--\r\n"
)


@pytest.mark.parametrize("data", [PAGE.encode("cp1252"), ARCHIVE], ids=["page", "single file"])
def test_a_saved_page_reads_as_it_shows(data):
    lines = ["Quill’s terms", "The fee is $9 a year.", "Term | 12 months", "Law | Ohio", "Renews: ☐ Yes ☒ No"]
    assert read_pages("terms", data).text.splitlines() == lines


def test_a_page_that_a_script_fills_in_is_sent_back():
    with pytest.raises(InputError, match="print it to a PDF"):
        read_pages("terms.html", b"<html><title>Terms</title><div id=root></div><script src=app.js></script>")
