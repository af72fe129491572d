import io
import zipfile

import pytest
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from supplier_agent.files.documents import extract_pdf
from supplier_agent.files.outline import Block
from supplier_agent.policy.pack import Pack, load_pack
from supplier_agent.text.errors import SetupError

BOLD = "bold"
SCAN = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI\n"


def lines(*sized):
    fonts = [("/B 10" if size == BOLD else f"/F {size}", text) for size, text in sized]
    return "\n".join(f"BT {font} Tf 72 {700 - 30 * n} Td ({text}) Tj ET" for n, (font, text) in enumerate(fonts))


def pdf(*pages, password=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer, out = PdfWriter(), io.BytesIO()
    font = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    bold = names(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica-Bold"))
    for drawing in pages:
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        stream.set_data(drawing.encode())
        page[NameObject("/Resources")] = names(Font=names(F=font, B=bold))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(out)
    return out.getvalue()


def docx(xml=""):
    document, out = Document(), io.BytesIO()
    document.styles.add_style("Draft", WD_STYLE_TYPE.CHARACTER).font.hidden = True
    document.element.body.extend(parse_xml(f"<w:body {nsdecls('w')}>{xml}</w:body>"))
    document.save(out)
    return out.getvalue()


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(runs, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(f'<w:tc>{paragraph(run(c))}</w:tc>' for c in cells)}</w:tr>"


def zeros(size):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", bytes(size))
    return out.getvalue()


def read(file, data):
    return [(passage.policy_id, passage.title, passage.text) for passage in Pack({file: data}).passages]


def test_larger_type_in_a_pdf_is_a_heading():
    first = lines((20, "Buying"), (14, "Quotes"), (10, "Ask three firms for a price."))
    second = lines((10, "Keep the replies."), (14, "Gifts"), (10, "Refuse them all."))
    assert read("a.pdf", pdf(first, second)) == [
        ("a.pdf#quotes", "Buying > Quotes", "Ask three firms for a price.\nKeep the replies."),
        ("a.pdf#gifts", "Buying > Gifts", "Refuse them all."),
    ]


def test_a_bold_line_is_a_heading_unless_it_is_a_sentence_or_an_amount():
    plain = "Ask three firms for a price, and keep what each of them replies."
    styled = [(BOLD, "1. Quotes"), (10, plain), (BOLD, "Never split an order."), (BOLD, "Limit: USD 5,000")]
    word = "".join(paragraph(run(text, "<w:b/>" if look == BOLD else "")) for look, text in styled)
    for file, data in {"a.pdf": pdf(lines(*styled)), "a.docx": docx(word)}.items():
        found = [(p.policy_id, p.text) for p in Pack({file: data}).passages]
        assert found == [(f"{file}#1-quotes", f"{plain}\nNever split an order.\nLimit: USD 5,000")]


def test_pdf_lines_are_rejoined_and_keep_their_page():
    wrapped = (10, "Every order needs a price from each of three"), (10, "firms that do not share an owner, namely")
    data = pdf("", lines((14, "Quotes and"), (14, "bids"), *wrapped, (10, "a. the cheapest")))
    assert extract_pdf(data, "a.pdf").blocks == [
        Block("Quotes and bids", 1, 2),
        Block("Every order needs a price from each of three firms that do not share an owner, namely", 0, 2),
        Block("a. the cheapest", 0, 2),
    ]


def test_a_letterhead_on_every_page_is_not_a_heading():
    data = pdf(*(lines((16, "Acme"), (10, f"Clause {number} applies.")) for number in range(3)))
    assert [policy_id for policy_id, _, _ in read("a.pdf", data)] == ["a.pdf#page-1", "a.pdf#page-2", "a.pdf#page-3"]


def test_linked_folders_are_read_and_a_broken_link_is_named(tmp_path):
    for folder in ("pack", "legal/2026"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "legal/2026/cafe\u0301.txt").write_text("Lunch is free.")
    for link, target in {"pack/legal": "legal", "legal/loop": "pack", "pack/gone.md": "nowhere"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    pack = load_pack(tmp_path / "pack")
    assert pack.by_id["legal/2026/café.txt#top"].text == "Lunch is free."
    assert len(pack.passages) == 1
    assert pack.skipped == ("gone.md is empty or cannot be opened; check its contents and permissions.",)


def test_a_pdf_without_headings_goes_by_page_and_its_scans_are_named():
    pack = Pack({"a.pdf": pdf(lines((10, "One.")), SCAN, "", lines((10, "Four.")))})
    assert [(p.policy_id, p.text) for p in pack.passages] == [("a.pdf#page-1", "One."), ("a.pdf#page-4", "Four.")]
    assert pack.skipped == (
        "a.pdf has a picture instead of text on page 2; if that is a scan, run text recognition (OCR) on it.",
    )


def test_a_pdf_that_opens_without_a_password_is_read():
    assert read("a.pdf", pdf(lines((10, "Open.")), password="")) == [("a.pdf#page-1", "A > Page 1", "Open.")]


def test_word_headings_and_tables():
    table = f"<w:tbl>{row('Spend', 'Who')}{row('1', 'Gone', properties='<w:del/>')}{row('5,000', 'CFO')}</w:tbl>"
    body = paragraph(run("Buying"), "Heading1") + paragraph(run("Limits"), "Heading2") + table
    assert read("hr/a.docx", docx(body)) == [("hr/a.docx#limits", "Buying > Limits", "Spend | Who\n5,000 | CFO")]


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (f"<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{run('90')}</w:ins>", "Days: 90"),
        (f"<w:moveFrom>{run('30')}</w:moveFrom><w:moveTo>{run('90')}</w:moveTo>", "Days: 90"),
        (f"<w:sdt><w:sdtContent>{run('90')}</w:sdtContent></w:sdt>", "Days: 90"),
        (run("30", "<w:vanish/>") + run("90", '<w:vanish w:val="0"/>'), "Days: 90"),
        (run("30", '<w:rStyle w:val="Draft"/>') + run("90"), "Days: 90"),
        (run("30", "<w:strike/>") + run(" 90") + run("1", '<w:vertAlign w:val="superscript"/>'), "Days: ~~30~~ 90^1"),
    ],
)
def test_word_text_is_what_prints_with_changes_accepted(runs, text):
    assert read("a.docx", docx(paragraph(run("Days: ") + runs))) == [("a.docx#top", "A", text)]


@pytest.mark.parametrize(
    ("file", "make", "cause"),
    [
        ("a.pdf", lambda: pdf(SCAN), "holds no text and may be a scan"),
        ("a.pdf", lambda: pdf("", password="secret"), "is locked with a password"),
        ("a.pdf", lambda: pdf("")[:100], "is damaged or not a PDF"),
        ("a.pdf", lambda: pdf(*[""] * 501), "has more than 500 pages"),
        ("a.pdf", lambda: bytes(20_000_001), "is larger than 20 MB"),
        ("a.pdf", bytes, "is empty or cannot be opened"),
        ("a.docx", lambda: b"words", "is damaged or not a Word file"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0", "is locked with a password or in Word's old format"),
        ("a.docx", lambda: zeros(50_000_001), "unpacks to more than 50 MB"),
        ("a.docx", docx, "holds no text and may be a scan"),
        ("a.md", lambda: b"\0\0\0", "cannot be read as text"),
        ("a.md", lambda: b"---\ntitle: Gifts\n---\n", "holds no text"),
        ("a.XLSX", lambda: b"cells", "is of a type that is not read"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_the_rest_loads(tmp_path, file, make, cause):
    for name, data in {file: make(), "b.txt": b"Fine.", "logo.png": b"\x89PNG", ".old.doc": b"x"}.items():
        (tmp_path / name).write_bytes(data)
    pack = load_pack(tmp_path)
    assert [passage.policy_id for passage in pack.passages] == ["b.txt#top"]
    assert [fault.partition(";")[0] for fault in pack.skipped] == [f"{file} {cause}"]


def test_a_rule_that_cites_a_skipped_file_says_why_it_is_missing():
    rules = b'[[rule]]\npolicy = "a.pdf#gifts"\nwhen = "handles_customer_data"\nthen = "block"\n'
    with pytest.raises(SetupError, match=r"does not hold\. a\.pdf is damaged"):
        Pack({"rules.toml": rules, "a.pdf": b"words"}).checked()
