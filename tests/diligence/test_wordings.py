"""The local contract reader, on the many ways to word one clause. Every clause is fictional."""

import pytest

from tests.diligence.test_contracts import read

RENEWALS = {
    "Upon expiration of the Initial Term, this Agreement shall be renewed automatically for succeeding terms of "
    "three (3) years each, unless a party notifies the other to the contrary no later than 6 months prior to "
    "the end of the current term.": (True, 36, 180),
    "Absent written notice from either party sixty (60) days before expiry, the Term rolls over for another "
    "twelve months.": (True, 12, 60),
    "If neither party gives notice of termination at least 45 days before the Expiry Date, this Agreement shall "
    "continue for a further period of two years.": (True, 24, 45),
    "This Agreement is evergreen and extends by one year on each anniversary, unless either party objects by "
    "notice 90 days beforehand.": (True, 12, 90),
    "This Agreement will be automatically and continuously renewed on an annual basis unless terminated by a "
    "thirty-day written notice.": (True, 12, 30),
    "After the Initial Term the Services continue on a month-to-month basis, and either party may end them on "
    "15 days' notice.": (True, 1, 15),
    "The Term shall automatically extend for up to three (3) consecutive two (2)-year periods unless Buyer "
    "delivers notice at least one (1) year prior to the end of the Term.": (True, 24, 360),
    "This Agreement lasts five years and shall thereafter continue until either party gives the other twelve "
    "months' written notice of termination.": (True, None, 360),
    "Subscriptions automatically renew for additional periods equal to the expiring term or one year, whichever "
    "is shorter, unless either party gives notice at least 30 days before the end of the term.": (True, 12, 30),
    "Either party may terminate this Agreement for convenience on 10 days' notice. This Agreement automatically "
    "renews for one-year terms. A party that does not wish to renew must tell the other in writing at least "
    "75 days before the renewal date.": (True, 12, 75),
    "This Agreement automatically renews for one-year terms. Fees are due monthly. Taxes are extra. Customer "
    "may terminate for convenience on 10 days' notice.": (True, 12, None),
    "Unless terminated for breach on ten (10) days' notice, this Agreement shall automatically renew for one year, "
    "except where a party gives notice ninety (90) days prior to the end of the term.": (True, 12, 90),
    "This Agreement shall automatically renew for successive one (1) year terms. Supplier may raise its prices for "
    "a renewal term on sixty (60) days' notice before the end of the term.": (True, 12, None),
    "This Agreement shall have an initial term of two (2) years, with automatic one (1) year renewals, subject to "
    "termination on 120 days prior written notice.": (True, 12, 120),
    "The term of this Agreement is three years, renewing for successive one-year periods thereafter.": (True, 12, None),
    "This Agreement shall continue for an initial period of five (5) years and for successive periods of two (2) "
    "years thereafter, unless terminated by six (6) months' notice.": (True, 24, 180),
    "This Agreement shall remain in force for three (3) years and from year to year after that, subject to "
    "cancellation on ninety days' notice.": (True, 12, 90),
    "This Agreement shall renew for additional one year terms unless a party gives written notice of its intent not "
    "to renew within the sixty (60) day period prior to the expiration of the term.": (True, 12, 60),
    "This Agreement automatically renews for six-month terms unless written notice is given 30 or more days "
    "before a term ends.": (True, 6, 30),
    "This Agreement shall automatically renew for one (1) additional term of five (5) years unless a party gives "
    "one hundred eighty (180) days' advance written notice.": (True, 60, 180),
    "This Agreement shall be automatically renewed for successive one (1)- year terms, unless terminated with "
    "sixty (60)-days' notice.": (True, 12, 60),
    "Unless sooner terminated, the term of this Agreement shall be extended for successive one-year terms by "
    "mutual written agreement made 60 days before expiry.": (False, 12, None),
    "The parties may, by written amendment, renew this Agreement for further terms of two years.": (False, 24, None),
    "This Agreement is subject to renewal for one-year periods if both parties so agree.": (False, 12, None),
    "Licensee shall have the right, on 90 days' notice, to renew this Agreement for five years.": (False, 60, None),
    "If Customer gives notice 30 days before expiry that it wishes to renew, this Agreement shall renew for "
    "one year.": (False, 12, None),
    "This Agreement expires after two years unless the parties agree in writing to extend it.": (False, None, None),
    "Nothing in this Agreement causes it to renew automatically.": (False, None, None),
    "In no event shall this Agreement automatically renew.": (False, None, None),
    "This Agreement shall automatically terminate unless renewed in writing by both parties.": (False, None, None),
    "This Agreement automatically expires unless extended by the parties.": (False, None, None),
    "Supplier shall renew all licences needed under this Agreement.": (None, None, None),
    "Domain names ordered under this Agreement renew automatically each year.": (None, None, None),
    "The rights in this Agreement automatically extend to Customer's affiliates.": (None, None, None),
    "Forecasts under this Agreement may continue to vary from month to month.": (None, None, None),
    "The Term shall be automatically extended for one additional year on each anniversary of the Effective Date, "
    "unless, not later than the ninetieth (90th) day before such anniversary, a party gives notice.": (True, 12, 90),
    "Thereafter, this Agreement shall continue automatically for successive annual periods, provided such "
    "continuance is approved by the Board. It may be terminated on sixty days' written notice.": (True, 12, 60),
    "At the end of the Initial Term and of each Renewal Term, this Agreement shall, without further action, be "
    "renewed for a term of four (4) years, unless a party gives 9 months' notice.": (True, 48, 270),
    "This Agreement has an Initial Term of two years, followed by successive one-year renewal terms, unless either "
    "party gives 30 days' notice.": (True, 12, 30),
    "This Agreement is automatically renewed every two years unless cancelled in writing a month before.": (
        True,
        24,
        30,
    ),
    "This Agreement shall automatically renew for one year unless a party gives sixty (60)\n\n12\n\ndays' notice.": (
        True,
        12,
        60,
    ),
    "This Agreement shall automatically renew for one year unless a party\n\nSource: QUILL INC, 10-K, 3/1/2011\n\n"
    "gives 45 days' notice.": (True, 12, 45),
    "Distributor may request an extension of this Agreement for two (2) years.": (False, 24, None),
    "Customer shall have two (2) options to renew this Agreement, each for three (3) years.": (False, 36, None),
    "Provided that Distributor has met its quota, this Agreement shall be renewed for ten (10) further one (1) year "
    "terms.": (True, 12, None),
    "This Agreement will automatically renew for successive periods of twelve (12) months; provided, however, that "
    "either party may terminate it effective at the end of a period by giving three calendar months notice.": (
        True,
        12,
        90,
    ),
    "This Agreement shall be in effect for one year and automatically renew for like periods unless notice is "
    "received ninety (90) days prior to the anniversary date.": (True, 12, 90),
    "This Agreement will continue indefinitely after the Initial Term, subject to termination by either party on "
    "180 days' notice.": (True, None, 180),
    "THIS AGREEMENT SHALL AUTOMATICALLY RE-NEW FOR 1 YEAR PERIODS UNLESS CANCELLED WITH 30 DAYS NOTICE.": (
        True,
        12,
        30,
    ),
    "This Agreement shall automatically renew for one-year terms, unless either party provides written notice of "
    "termination a minimum of ninety days (90) prior to expiry.": (True, 12, 90),
    "This Agreement may be renewed for additional one-year terms and shall be deemed so renewed unless a party gives "
    "notice 60 days before expiry.": (True, 12, 60),
    "This Agreement can be extended for one year by written notice at least 30 days before it ends.": (False, 12, None),
    "This Agreement shall thereafter be extended on a yearly basis unless either party gives two months' notice.": (
        True,
        12,
        60,
    ),
    "Unless either party elects not to renew by notice given 120 days before expiry, this Agreement will renew for "
    "three years.": (True, 36, 120),
    "This Agreement automatically renews for one year. Either party may elect not to renew by giving notice "
    "on or before the date that is 5 months prior to the expiration date.": (True, 12, 150),
    "This Agreement shall automatically renew upon expiry of the five (5) year term for successive one (1) year "
    "periods.": (True, 12, None),
    "This Agreement will renew automatically unless either party gives 30 days' notice. Each renewal will be for "
    "twelve months.": (True, 12, 30),
    "This Agreement will be extended for one year, provided that neither party has given 60 days' notice.": (
        True,
        12,
        60,
    ),
    "If the party in breach of this Agreement starts to cure it, its time shall be extended for thirty further days.": (
        None,
        None,
        None,
    ),
}
LAWS = {
    "The courts of Texas have exclusive jurisdiction, and this Agreement is governed by Delaware law.": "Delaware",
    "Any suit under this Agreement must be brought in the courts of Cook County, Illinois.": None,
    "This Agreement binds Quill, a corporation organized and existing under the laws of Nevada.": None,
    "Quill, a company governed by the laws of France, signs this Agreement. This Agreement is governed by the "
    "laws of Spain.": "Spain",
    "Arbitration under this Agreement is governed by the laws of Singapore. This Agreement is governed by the "
    "laws of Japan.": "Japan",
    "The validity and construction of this Agreement shall be determined under the internal substantive laws "
    "(and not the conflicts rules) of the Commonwealth of Massachusetts.": "Massachusetts",
    "The law of this contract is the law of Scotland.": "Scotland",
    "This Agreement shall be governed by the laws of the United States of America and the State of Utah.": "Utah",
    "This Agreement is governed by the federal laws of the United States of America and, where they are silent, "
    "by the laws of the State of Oregon.": "Oregon",
    "This Agreement shall be governed by and construed in accordance with the laws, other than choice of law "
    "rules, of the State of Maine.": "Maine",
    "This Agreement is governed by the laws of the Hong Kong Special Administrative Region of China.": "Hong Kong",
    "This Agreement is deemed made in the State of Ohio and shall be construed under the laws thereof.": "Ohio",
    "This Agreement is made in Iowa and is governed by the laws of that State.": "Iowa",
    "The rights of the parties are governed by the laws of the State of\nNew\nYork.": "New York",
    "This Agreement shall be governed by the State of Florida.": "Florida",
    "Without regard to the conflict of laws of California, this Agreement is governed by Idaho law.": "Idaho",
    "This Agreement is governed by the laws of the state in which Customer has its head office.": None,
    "This Agreement is governed by the laws of the defendant's country, with venue in Paris, France.": None,
    "The parties choose the laws of Sweden to apply to this Agreement.": "Sweden",
    "This Agreement is governed by the substantive law of the Federal Republic of Germany.": "Germany",
    "This Agreement shall be governed by the laws of the Common-\nwealth of Kentucky.": "Kentucky",
    "This Agreement is governed by the laws for the State of Arizona.": "Arizona",
    "This Agreement, and all disputes about it, shall be governed in all respects by Colorado state law.": "Colorado",
    "The laws of the State of Georgia, U.S.A., excluding its conflicts rules, shall control.": "Georgia",
    "This Agreement shall be construed, and the rights of the parties determined, according to the laws of the "
    "Province of British Columbia and the laws of Canada applicable therein.": "British Columbia",
    "This Agreement shall be governed by the law as applied in the State of Vermont.": "Vermont",
    "This Agreement shall be governed by the laws and judicial decisions of the State of Kansas.": "Kansas",
    "This Agreement shall be governed by the laws of\n\nPage 4 of 9\n\nthe State of Montana.": "Montana",
    "This Agreement is governed by the applicable U.S. federal laws and the laws of the State of Alaska.": "Alaska",
    "The formation and performance of this Agreement are subject to the relevant PRC laws and regulations.": "China",
    "All questions about this Agreement shall be settled according to the laws of Norway.": "Norway",
    "This Agreement shall be governed by the laws of the State of Wyoming as applied to contracts between "
    "residents of Nevada.": "Wyoming",
    "Washington law applies, and the courts of King County have jurisdiction.": "Washington",
}
LIMITS = {
    "In no event shall either party be liable for special damages or lost revenue.": True,
    "Vendor's cumulative liability is restricted to the fees paid in the prior year.": True,
    "UNDER NO CIRCUMSTANCES WILL QUILL BE LIABLE FOR MORE THAN THE PRICE OF THE GOODS.": True,
    "Quill shall have no liability in excess of the amounts that it received.": True,
    "Quill shall not be required to pay damages greater than the contract price.": True,
    "Each party's liability will under no circumstances be in excess of one million euros.": True,
    "NEITHER PARTY SHALL BE ANSWERABLE TO THE OTHER FOR SPECIAL OR CONSEQUENTIAL DAMAGES.": True,
    "Neither party may claim or be awarded punitive damages.": True,
    "Any claim not filed within one year after it arises is forever barred.": True,
    "No action arising out of this Agreement may be instituted after two years from its accrual.": True,
    "The parties agree to limit Quill's liability to the sum of the fees paid.": True,
    "Except for amounts covered by insurance, neither party's liability shall exceed the fees paid.": True,
    "Nothing in this Agreement limits liability for fraud; otherwise each party's total liability shall not "
    "exceed the fees.": True,
    "Nothing in this Agreement shall exclude liability for consequential loss.": None,
    "Quill shall be liable for all losses, including but not limited to consequential damages.": None,
    "Quill, a limited liability company, orders no more than its forecast, which shall not exceed 500 units.": None,
    "Neither party is liable for delay caused by fire or flood, if the delay does not exceed 30 days.": None,
    "Neither party has any liability for a delay that does not exceed thirty (30) days.": None,
    "Supplier's liability is not limited by the amount of its insurance.": None,
    "Quill shall not be responsible for costs incidental to shipping.": None,
    "IN NO EVENT SHALL QUILL, ITS OFFICERS OR AGENTS, BE LIABLE FOR ANY LOSS OF BUSINESS, DATA OR GOODWILL.": True,
    "Quill's obligation under this warranty is limited to repair or replacement of the goods.": None,
    "Damages payable by either party shall in no case exceed the fees.": True,
    "Quill shall be liable only for direct damages, up to the price paid.": True,
    "Neither party's indemnity obligations shall exceed $1,000,000 in the aggregate.": True,
    "The refund is Buyer's sole and exclusive remedy for late delivery.": None,
    "Buyer is liable for all taxes, and its orders shall not exceed its credit line.": None,
    "The arbitrator has no power to award punitive damages.": None,
}


@pytest.mark.parametrize("text", RENEWALS)
def test_renewal_its_length_and_its_notice(text):
    terms = read(text)
    assert tuple(map(terms.get, ("auto_renews", "renewal_term_months", "renewal_notice_days"))) == RENEWALS[text]


@pytest.mark.parametrize("text", LAWS)
def test_governing_law_is_neither_venue_nor_place_of_incorporation(text):
    assert read(text).get("governing_law") == LAWS[text]


@pytest.mark.parametrize("text", LIMITS)
def test_limits_of_liability(text):
    assert read(text).get("liability_capped") == LIMITS[text]
