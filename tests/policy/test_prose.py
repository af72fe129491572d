import json

import pytest

from supplier_agent.domain.rules.passage import Passage
from supplier_agent.files.decoding import decode
from supplier_agent.policy.prose import read_prose
from supplier_agent.text.errors import InputError, SetupError
from tests.bench.retrieval import answers, handbook, questions
from tests.shared_data import needs_shared

POLICY = {"policy_id": "POL-1", "title": "Spend", "text": "Directors approve."}


def page(markdown, file="buying.md"):
    return read_prose({file: markdown.encode()}).passages


def listing(*policies):
    return json.dumps(policies).encode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "Société Générale", "ÅÄÖ AB", "£5 – “ok”", "Ação São João", "CAFÉ®™"])
def test_short_text_is_read_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding), "a.md") == text


@pytest.mark.parametrize("text", ["ok ✅🎉", "株式会社", "Łódź", 'charset="latin-1" é'])
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert decode(text.encode(), "a.md") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"\0" * 100, bytes(range(256))])
def test_other_bytes_are_refused_by_name(data):
    with pytest.raises(InputError, match=r"logo\.md cannot be read as text"):
        decode(data, "logo.md")


def test_a_json_policy_keeps_its_own_id():
    passages = read_prose({"rules/Policies.JSON": listing({**POLICY, "owner": "Finance"})}).passages
    assert passages == (Passage("POL-1", "Spend", "Directors approve.", "rules/Policies.JSON"),)


def test_pasted_json_text_is_tidied():
    [passage] = read_prose({"p.json": listing({**POLICY, "text": " USD\xa05,000\0\r\nor more \ud83d"})}).passages
    assert passage.text == "USD 5,000\nor more ?"


def test_a_long_policy_is_cut_between_sentences_and_loses_nothing():
    text = " ".join(f"Clause {number} applies to every supplier." for number in range(70))
    passages = read_prose({"p.json": listing({**POLICY, "text": text})}).passages
    assert [passage.policy_id for passage in passages] == ["POL-1", "POL-1~2", "POL-1~3"]
    assert " ".join(passage.text for passage in passages) == text
    assert all(passage.text.endswith("supplier.") for passage in passages)


def test_text_with_no_spaces_still_fits():
    assert [len(passage.text) for passage in page("x" * 2500)] == [1000, 1000, 500]


def test_ids_and_titles_follow_the_headings():
    passages = page(
        "---\ntitle: Buying\n---\nIntro.\n\n## Bids & quotes {#bids}\n### Who's asked?\nThree firms.\n\n"
        "Renewals\n--------\nStart early.\n### Who's asked?\nThe owner.\n## Never split an order\n"
    )
    assert [(passage.policy_id, passage.title, passage.text) for passage in passages] == [
        ("buying.md#top", "Buying", "Intro."),
        ("buying.md#bids-quotes-whos-asked", "Buying > Bids & quotes > Who's asked?", "Three firms."),
        ("buying.md#renewals", "Buying > Renewals", "Start early."),
        ("buying.md#renewals-whos-asked", "Buying > Renewals > Who's asked?", "The owner."),
        ("buying.md#never-split-an-order", "Buying > Never split an order", "Never split an order"),
    ]


@pytest.mark.parametrize(
    ("file", "markdown", "title"),
    [
        ("a.MD", "# Gifts\nText.", "Gifts"),
        ("gift-rules.md", "Text.", "Gift rules"),
        ("travel/_index.md", "Text.", "Travel"),
        ("a.markdown", "\r\n---\r\ntitle: 2026\r\n---\r\nText.", "2026"),
    ],
)
def test_every_page_has_a_title(file, markdown, title):
    assert [(passage.title, passage.text) for passage in page(markdown, file)] == [(title, "Text.")]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("See **the** [form](https://x.test/a_(b)) and\n`PO-1`.", "See the form and PO-1."),
        ("Under <$5,000 &amp; R&D > 3", "Under <$5,000 & R&D > 3"),
        ("| Spend | Who |\n|--|--|\n| $5K   | CFO<br>CEO |", "Spend | Who\n$5K | CFO CEO"),
        ("<table><tr><td>Gifts</td><td><p>$80</p></td></tr></table>", "Gifts | $80"),
        ("3. Ask\n\n3. Wait\n   - a day", "3. Ask\n4. Wait\n- a day"),
        ("Yes.<!-- draft: no --><script>no()</script><style>p{}</style>", "Yes."),
        ('{{% alert title="Note" color="red" %}}\nSign first.\n{{% /alert %}}', "Note Sign first."),
        ("```\n# not a heading\nsecond\n```", "# not a heading\nsecond"),
        ("<del>50</del> ~~40~~ 25<sup>1</sup>", "~~50~~ ~~40~~ 25^1"),
    ],
)
def test_a_passage_holds_the_words_that_a_reader_sees(markdown, text):
    assert [passage.text for passage in page(markdown)] == [text]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": listing(POLICY), "b.json": listing(POLICY)}, r"b.json, entry 1: .*POL-1 .*by a.json, entry 1"),
        ({"a.json": b'[\n{"policy_id" "x"}]'}, "a.json, line 2, column 14: this is not valid JSON"),
        ({"a.json": b"{}"}, "a.json is not a list of policies"),
        ({"a.json": listing(POLICY, {"policy_id": "POL-2"})}, 'a.json, entry 2 has no "title"'),
        ({"a.json": listing({**POLICY, "text": " "})}, 'a.json, entry 1: "text" is empty'),
        ({"a.md": b"---\nowner: me\ntitle: Gifts: rules\n---\nText."}, "a.md, line 3: the front matter"),
        ({"a.json": b"\0\0\0"}, "a.json cannot be read as text"),
    ],
)
def test_a_fault_names_its_file_and_place(files, message):
    with pytest.raises(SetupError, match=message):
        read_prose(files)


def test_plain_text_is_taken_literally_under_its_headings():
    passages = page("Gifts\n=====\nUnder <b> *$50*.\n\n    Ask first.\n## Meals\nAllowed.", "gifts.txt")
    assert [(passage.policy_id, passage.text) for passage in passages] == [
        ("gifts.txt#gifts", "Under <b> *$50*.\nAsk first."),
        ("gifts.txt#meals", "Allowed."),
    ]


@needs_shared
def test_every_quote_from_a_real_handbook_is_found_whole_in_a_passage():
    passages = handbook()
    assert len({passage.file for passage in passages}) == 18
    assert max(len(passage.text) for passage in passages) <= 1500
    assert [q["quote"] for q in questions() if not any(answers(passage, q) for passage in passages)] == []


def test_a_table_that_is_cut_repeats_its_header():
    rows = "".join(f"| Category number {n} | {n},000 | Head of unit {n} |\n" for n in range(90))
    passages = read_prose({"a.md": f"# Limits\n| Kind | Limit | Who |\n|-|-|-|\n{rows}".encode()}).passages
    assert len(passages) > 2
    assert {passage.text.splitlines()[0] for passage in passages} == {"Kind | Limit | Who"}
