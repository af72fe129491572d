import pytest

from supplier_agent.diligence.documents.kinds import kind_of


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Quote\nQuote number QT-1\nTotal $64,800.00", "contract"),
        ("Fernhill Ltd\nSALES QUOTATION\nTotal 4.800,00 €", "contract"),
        ("Proposal for Example Buyer\nOur fee is GBP 9,000.", "contract"),
        ("Proposal for Example Buyer\nWe would love to work with you.", "other"),
        ("Dear Dana,\nThank you for asking. This quote is for 40 seats at $20 a month.", "contract"),
        ("SOW #4\nFixed fee: 12,000", "contract"),
        ("Statement of Work\nDeliverables", "contract"),
        ("Quote for ISO 27001\nScope: ISMS audit in accordance with it. Valid until May. Total £4,000", "contract"),
        ("Invoice 17\nQuote number QT-1\nTotal $64,800.00", "other"),
    ],
)
def test_an_offer_with_a_price_is_a_contract(text, kind):
    assert kind_of(text) == kind
