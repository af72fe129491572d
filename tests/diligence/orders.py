"""Fictional orders, quotes and statements of work, with model-labelled terms. None means that no value may be given."""

ORDERS = {
    "seats by the month": (
        """Order Form
Supplier: Larkfield Software Ltd
Customer: Example Buyer Ltd
Start date: 01/04/2027
Initial term: 24 months
Fees: 50 users at £20 per user per month, billed annually in advance
One-off onboarding fee: £2,500
Payment terms: 45 days from invoice
On renewal, fees may increase by up to 7%.""",
        {"supplier": "Larkfield Software Ltd", "currency": "GBP", "annual_value": 12000, "one_off_fees": 2500}
        | {"total_value": 26500, "starts_on": "2027-04-01", "payment_days": 45, "renewal_rise_percent": 7}
        | {"annual_value_usd": None},
    ),
    "a continental quote with tax": (
        """Falkenried Daten GmbH
Quotation 2027-114
To: Example Buyer B.V.
Date: 05.01.2027 Valid until: 04.02.2027
Subscription period: 01.03.2027 - 29.02.2028
Item Qty Unit price Amount
Analytics licence 25 1.200,00 € 30.000,00 €
Premium support 1 4.500,00 € 4.500,00 €
Subtotal 34.500,00 €
VAT 19% 6.555,00 €
Total 41.055,00 €
Payable within 14 days of the invoice date.""",
        {"supplier": "Falkenried Daten GmbH", "currency": "EUR", "annual_value": 34500, "total_value": 34500}
        | {"starts_on": "2027-03-01", "ends_on": "2028-02-29", "payment_days": 14},
    ),
    "milestones": (
        """# Statement of Work
This Statement of Work is between Example Buyer LLC ("Client") and Wrenmoor Studio LLC ("Consultant").
The project starts on June 1, 2027 and ends on September 30, 2027.

| Milestone | Due date | Fee |
|---|---|---|
| Discovery | June 30, 2027 | $12,000 |
| Design | July 31, 2027 | $18,000 |
| Launch | September 30, 2027 | $12,000 |

Invoices are due Net 30. Expenses over $500 need approval.""",
        {"supplier": "Wrenmoor Studio LLC", "total_value": 42000, "annual_value": None, "payment_days": 30}
        | {"starts_on": "2027-06-01", "ends_on": "2027-09-30"},
    ),
    "day rates in a table": (
        """Statement of Work
Prepared for Example Buyer Ltd
Prepared by Ashcombe Advisory LLP
Role Days Day rate Total
Architect 20 £950 £19,000
Engineer 45 £700 £31,500
Estimated total (excl. VAT) £50,500""",
        {"supplier": "Ashcombe Advisory LLP", "total_value": 50500, "annual_value": None, "currency": "GBP"},
    ),
    "a day rate in prose": (
        "The Consultant will work for an estimated 40 days at a rate of £800 per day, plus VAT.",
        {"total_value": 32000, "annual_value": None},
    ),
    "a rate alone": ("The Consultant's rate is $150 per hour.", {"total_value": None, "annual_value": None}),
    "a rate with a ceiling": (
        "Work is charged at $150 per hour. Total fees shall not exceed $45,000 without approval.",
        {"total_value": 45000, "annual_value": None},
    ),
    "a Word table of monthly fees": (
        """Service Order
Vendor | Oxbow Networks B.V.
Term | 36 months
Service | One-time fee | Monthly fee
Fibre link | € 1.500,00 | € 850,00
Managed firewall | € 500,00 | € 400,00
Total | € 2.000,00 | € 1.250,00""",
        {"supplier": "Oxbow Networks B.V.", "annual_value": 15000, "one_off_fees": 2000, "total_value": 47000},
    ),
    "years in columns": (
        """Order Form
Term: 3 years
Product Year 1 Year 2 Year 3 Total
Platform $40,000 $50,000 $60,000 $150,000
Support $4,000 $5,000 $6,000 $15,000
Total $44,000 $55,000 $66,000 $165,000""",
        {"annual_value": 66000, "total_value": 165000},
    ),
    "years in rows": (
        """| Period | Dates | Fees |
|---|---|---|
| Year 1 | 1 May 2027 – 30 April 2028 | EUR 30,000 |
| Year 2 | 1 May 2028 – 30 April 2029 | EUR 45,000 |""",
        {"annual_value": 45000, "total_value": 75000, "starts_on": "2027-05-01", "ends_on": "2029-04-30"},
    ),
    "a ramp in prose": (
        "The fee is $10,000 for the first year, $20,000 for the second year and $35,000 for the third year.",
        {"annual_value": 35000, "total_value": 65000},
    ),
    "a letter": (
        """Dear Sam,
Marlowe Cleaning Ltd (the "Supplier") will clean your office. The agreement commences on 1 July 2027 and
ends on 30 June 2029. You will pay a fee of
£1,850 per month plus VAT, and a one-off set-up charge of £400. Invoices are payable within thirty (30) days.
Our liability is limited to £1,000,000. This offer is valid until 15 June 2027.""",
        {"supplier": "Marlowe Cleaning Ltd", "annual_value": 22200, "one_off_fees": 400, "payment_days": 30}
        | {"starts_on": "2027-07-01", "ends_on": "2029-06-30"},
    ),
    "fees with no total": (
        "Platform subscription: $3,000 per month\nPremium support: $1,500 per quarter\nSandbox: $2,400/year",
        {"annual_value": 44400},
    ),
    "a discount in percent": (
        "Annual subscription: $50,000\nDiscount: 15%\nImplementation (one-time): $8,000\nTerm: 12 months",
        {"annual_value": 42500, "one_off_fees": 8000, "total_value": 50500},
    ),
    "a discount and a set-up fee in one total": (
        """Thistle Labs, Inc.
Bill To: Example Buyer LLC
Subscription Term: 12 months
Product Qty Unit Price Total
Team plan 200 $300.00 $60,000.00
Onboarding 1 $5,000.00 $5,000.00
Subtotal $65,000.00
Discount ($6,000.00)
Sales tax (8%) $4,720.00
Grand Total $63,720.00""",
        {"supplier": "Thistle Labs, Inc.", "annual_value": 54000, "total_value": 59000, "one_off_fees": 5000},
    ),
    "bare figures": (
        """QUOTE
Harbour Desks Limited
Description Quantity Unit Price VAT Amount GBP
Standing desk 12 450.00 20% 5,400.00
Chair 12 210.00 20% 2,520.00
Subtotal 7,920.00
TOTAL VAT 1,584.00
TOTAL GBP 9,504.00
Expiry 30 March 2027""",
        {"supplier": "Harbour Desks Limited", "total_value": 7920, "annual_value": None, "ends_on": None},
    ),
    "a count on its own line": (
        "Number of seats: 120\nPrice per seat: CHF 35.00 per month\nBilling: annually",
        {"annual_value": 50400, "currency": "CHF"},
    ),
    "a monthly table": (
        """| Item | Seats | Price per seat per month | Monthly total |
|---|---|---|---|
| Editor | 40 | $25 | $1,000 |
| Viewer | 100 | $5 | $500 |
| **Total** | | | **$1,500** |

Additional users: $30 per user per month""",
        {"annual_value": 18000, "total_value": None},
    ),
    "instalments": (
        "The annual fee is $24,000, payable in monthly instalments of $2,000.",
        {"annual_value": 24000},
    ),
    "a rise within the term": (
        "Term: 36 months\nAnnual fee: $100,000\nFees increase by 5% on each anniversary.",
        {"annual_value": 110250, "total_value": 315250, "renewal_rise_percent": None},
    ),
    "a short pilot": ("Term: 3 months\nFee: $4,000 per month", {"annual_value": None, "total_value": 12000}),
    "Canadian dollars": (
        "Annual fee: $48,000\nAll amounts are in Canadian dollars.",
        {"annual_value": 48000, "currency": "CAD", "annual_value_usd": None},
    ),
    "spaces in figures": (
        "Annual licence: 120 000,00 €\nAnnual support: 18 000,00 €\nTotal per year: 138 000,00 €",
        {"annual_value": 138000},
    ),
    "a fixed price in parts": (
        "The fixed fee for the project is $60,000. 50% on signing ($30,000) and 50% on delivery ($30,000).",
        {"total_value": 60000, "annual_value": None},
    ),
    "a cover page": (
        """# Cloud Service Agreement
## Order Form
| | |
|---|---|
| **Cloud Service** | Beacon Analytics |
| **Order Date** | March 15, 2027 |
| **Subscription Period** | 12 months |
| **Cloud Service Fees** | $2,500 per month, invoiced quarterly |
| **Payment Period** | 30 days from Customer's receipt of invoice |
| **Fee increase** | Fees may increase up to 5% per renewal |
| **General Cap Amount** | $100,000 |

| Provider | Customer |
|---|---|
| Beacon Hill Data, Inc. | Example Buyer LLC |""",
        {"annual_value": 30000, "supplier": "Beacon Hill Data, Inc.", "payment_days": 30, "renewal_rise_percent": 5},
    ),
    "list and net prices": (
        """ORDER FORM
Vendor Customer
Corvid Systems, Inc. Example Buyer LLC
Start Date End Date Billing
04/15/2027 04/14/2029 Annual upfront
Product Quantity List Price Discount Net Price Annual Total
Corvid Core 250 $240.00 20% $192.00 $48,000.00
Corvid SSO 250 $24.00 0% $24.00 $6,000.00
Annual Total $54,000.00
Total Contract Value $108,000.00""",
        {
            "annual_value": 54000,
            "total_value": 108000,
            "supplier": "Corvid Systems, Inc.",
            "starts_on": "2027-04-15",
            "ends_on": "2029-04-14",
        },
    ),
    "recurring and one-time sections": (
        """Quote #1042
From: Elmstead Telecom Ltd
Contract length: 24 months
Recurring charges
Description Qty Price Total
SIP trunk 10 £12.00 / month £120.00 / month
Leased line 1 £380.00 / month £380.00 / month
Monthly subtotal £500.00
One-time charges
Installation 1 £1,200.00 £1,200.00
Router 2 £150.00 £300.00
One-time subtotal £1,500.00
Total contract value £13,500.00
All prices exclude VAT. Quote valid for 30 days.""",
        {"annual_value": 6000, "total_value": 13500, "supplier": "Elmstead Telecom Ltd", "one_off_fees": 1500},
    ),
    "a total and its payment schedule": (
        """Statement of Work No. 3
Supplier: Norrland Konsult AB
Period of performance: 2027-03-01 to 2027-08-31
Fixed price: SEK 480 000
Payment schedule
Milestone 1 - Kick-off 25% SEK 120 000
Milestone 2 - Beta 50% SEK 240 000
Milestone 3 - Acceptance 25% SEK 120 000
Payment: 30 days net""",
        {
            "annual_value": None,
            "total_value": 480000,
            "currency": "SEK",
            "supplier": "Norrland Konsult AB",
            "ends_on": "2027-08-31",
            "payment_days": 30,
        },
    ),
    "an invoice schedule": (
        """Order Form
Subscription term: 36 months
Annual subscription fee: $30,000
Billing schedule
Invoice date Amount
January 1, 2027 $30,000
January 1, 2028 $30,000
January 1, 2029 $30,000
Total $90,000""",
        {"annual_value": 30000, "total_value": 90000},
    ),
    "a worked product": (
        "Licences: 200 users x $15/user/month = $3,000/month ($36,000 per year)\nTerm: 1 year",
        {"annual_value": 36000},
    ),
    "a total in prose": (
        """This Order is made between Gannet Cloud Ltd, a company registered in England ("Gannet"),
and Example Buyer Ltd (the "Customer").
The subscription runs from 1 October 2027 to 30 September 2030. The total fee for the term is £90,000,
invoiced in three equal annual instalments of £30,000.""",
        {"annual_value": 30000, "total_value": 90000, "supplier": "Gannet Cloud Ltd", "ends_on": "2030-09-30"},
    ),
    "an amount in words": (
        """Client shall pay Agency a monthly retainer of Seven Thousand Five Hundred Dollars ($7,500). \
The term of this Agreement is twelve (12) months.""",
        {"annual_value": 90000},
    ),
    "an optional extra": (
        """| Item | Billing | Price |
|---|---|---|
| Platform | Annual | €24.000 |
| Support | Monthly | €500 |
| Data import | One-off | €3.000 |
| Sandbox (optional) | Annual | €6.000 |""",
        {"annual_value": 30000, "one_off_fees": 3000},
    ),
    "billing after the price": (
        """| Item | Price | Frequency |
|---|---|---|
| Platform | $2,000 | Monthly |
| Audit | $5,000 | Annually |
| Setup | $1,000 | One-time |""",
        {"annual_value": 29000},
    ),
    "a year's total with a set-up fee": (
        """Annual licence £18,000
Implementation £4,000
Total first year £22,000
Total for subsequent years £18,000 per annum""",
        {"annual_value": 18000, "one_off_fees": 4000},
    ),
    "a free line": (
        "Term: 12 months\nPlatform licence $20,000\nOnboarding $2,000 waived\nSupport Included\nTotal $20,000",
        {"annual_value": 20000},
    ),
    "a minimum commitment": (
        "Annual minimum commitment: USD 120,000\nOverage: USD 0.10 per GB\nTerm: 24 months",
        {"annual_value": 120000},
    ),
    "labels over values": (
        "Supplier\nKestrel Payroll Ltd\nStart date\n1 April 2027\nEnd date\n31 March 2028\nAnnual fee\n£9,600 + VAT",
        {"annual_value": 9600, "supplier": "Kestrel Payroll Ltd", "starts_on": "2027-04-01", "ends_on": "2028-03-31"},
    ),
    "ramped products": (
        """Order Form
Year 1 (Jan 1, 2027 - Dec 31, 2027)
Platform 100 $300.00 $30,000.00
Support 1 $3,000.00 $3,000.00
Year 1 Total $33,000.00
Year 2 (Jan 1, 2028 - Dec 31, 2028)
Platform 200 $300.00 $60,000.00
Support 1 $6,000.00 $6,000.00
Year 2 Total $66,000.00
Grand Total $99,000.00""",
        {"annual_value": 66000, "total_value": 99000, "ends_on": "2028-12-31"},
    ),
    "a first-year discount": (
        "Term: 24 months\nAnnual fee: $40,000\nFirst year discount: -$10,000\nTotal contract value: $70,000",
        {"annual_value": 40000, "total_value": 70000},
    ),
    "a monthly unit price for a year": (
        """Description Seats Price/seat/month Annual price
Pro plan 80 €12,50 €12.000,00
Total (net) €12.000,00
VAT 21% €2.520,00
Total incl. VAT €14.520,00""",
        {"annual_value": 12000},
    ),
    "tax in prose": ("The annual fee is £10,000 plus VAT (£12,000 including VAT).", {"annual_value": 10000}),
    "a quarterly fee": (
        "Fees: EUR 7.500 per quarter, payable 60 days after invoice.",
        {"annual_value": 30000, "payment_days": 60},
    ),
    "hours and an estimate": (
        """Estimated effort: 300 hours
Hourly rate: $175
Estimated total: $52,500
Travel expenses are billed at cost, up to $5,000.""",
        {"total_value": 52500, "annual_value": None},
    ),
    "a second fee in prose": (
        "Annual Fee: $800\nCustomer will also pay a platform charge of $5,000 each month.",
        {"annual_value": None},
    ),
    "two fees in a sentence": (
        "The annual licence fee is $40,000 and the annual support fee is $8,000.",
        {"annual_value": 48000},
    ),
    "a capped sum": (
        "Annual Fee: $800\nGeneral Cap Amount: $50,000\nInsurance: $1,000,000\nCyber cover $2,000,000",
        {"annual_value": 800},
    ),
    "a total by the year in a longer term": (
        """Term: 36 months
Billing frequency: Annual
Product Qty Unit price Total
Suite licence 100 $500 $50,000
Total $50,000""",
        {"annual_value": None},
    ),
    "phases": (
        """Phase 1: Audit – £8,000
Phase 2: Build – £22,000
Phase 3: Handover – £5,000
Ongoing support: £1,000 per month
Term: 12 months""",
        {"annual_value": 12000, "total_value": 47000},
    ),
    "a net line": (
        "List price: $100,000 per year\nDiscount (25%): -$25,000\nNet annual fee: $75,000",
        {"annual_value": 75000},
    ),
    "a fee below the discount that it has had": (
        "Discount (10%): -$100\nAnnual Fee: $900",
        {"annual_value": 900},
    ),
    "figures with the currency on top": (
        "| Product | Term (months) | Annual fee (USD) |\n|---|---|---|\n| Quill Pro | 36 | 18,000 |",
        {"annual_value": 18000},
    ),
    "a fee and then others": (
        "Annual fee: $12,000 in year 1, rising to $15,000 in year 2 and $18,000 in year 3.",
        {"annual_value": 18000},
    ),
    "a reference currency": (
        "Annual fee: EUR 48,000\nLiability cap: USD 1,000,000",
        {"annual_value": 48000, "currency": "EUR"},
    ),
    "half-yearly": ("Fee: $6,000 every six months\nTerm: 12 months\nSubscription to Quill", {"annual_value": 12000}),
    "a fee after its discount": (
        """List price: $1,000
Discount (10%): -$100
Annual Fee: $900""",
        {"annual_value": 900},
    ),
    "wrapped rows": (
        """Order Form
Nimbus Relay, Inc.
Customer: Example Buyer LLC
Subscription Start Date: May 1, 2027 Subscription End Date: April 30, 2028
Product Description Quantity Unit Price Total
Relay Enterprise
includes SSO and audit log
150 $240.00 $36,000.00
Relay Archive
seven years of retention
150 $40.00 $6,000.00
Total Fees $42,000.00""",
        {"annual_value": 42000, "supplier": "Nimbus Relay, Inc."},
    ),
    "products in lower case": (
        """Item Qty Price Amount
iPad Air 10 $600.00 $6,000.00
eSignature add-on 10 $50.00 $500.00
Total $6,500.00""",
        {"total_value": 6500},
    ),
    "extra seats in a list": (
        """Fees:
- Platform: $18,000/year
- 25 extra seats at $120/seat/year
- Setup: $1,500 (one-time)""",
        {"annual_value": 21000},
    ),
    "a ramp in one line": (
        """Year 1: $10,000; Year 2: $20,000; Year 3: $30,000""",
        {"annual_value": 30000, "total_value": 60000},
    ),
    "a fee from the second year": (
        """Annual fee: $5,000 for the first year, then $25,000 per year.""",
        {"annual_value": 25000},
    ),
    "a ramp by its dates": (
        """Product Start Date End Date Qty Total
Core subscription 1/1/2027 12/31/2027 100 $20,000.00
Core subscription 1/1/2028 12/31/2028 200 $40,000.00
Total $60,000.00""",
        {"annual_value": 40000, "total_value": 60000},
    ),
    "a ramp by calendar years": (
        """Annual fee 2027: €20,000
Annual fee 2028: €30,000""",
        {"annual_value": 30000},
    ),
    "a German quote": (
        """Angebot
Lizenz pro Jahr 12.000,00 €
Nettobetrag 12.000,00 €
MwSt. 19% 2.280,00 €
Gesamtbetrag 14.280,00 €""",
        {"annual_value": 12000},
    ),
    "a range": (
        """Fees will be between $10,000 and $15,000 per year.""",
        {"annual_value": None},
    ),
    "a quote's own dates": (
        """Quote
Quote valid from 1 March 2027 to 31 March 2027
This quote expires on 31 March 2027.
Annual licence $4,000""",
        {"ends_on": None, "starts_on": None},
    ),
    "days each month": (
        """Retainer: 4 days per month at £750 per day
Term: 12 months""",
        {"annual_value": 36000},
    ),
    "monthly and yearly columns": (
        """Item Monthly Annual
Platform $1,000 $12,000
Support $250 $3,000
Total $1,250 $15,000""",
        {"annual_value": 15000},
    ),
    "options": ("Option A: $10,000 per year\nOption B: $25,000 per year", {"annual_value": None}),
    "a total that does not add up": (
        "Platform: $10,000 per year\nSupport: $2,000 per year\nTotal annual fees: $30,000",
        {"annual_value": None},
    ),
    "a contract value that the fee does not explain": (
        "Term: 12 months\nAnnual fee: $900\nTotal contract value: $90,000",
        {"annual_value": None, "total_value": 90000},
    ),
    "two currencies": ("Platform: $900 per year\nHosting: €50,000 per year", {"annual_value": None}),
    "an ambiguous date": ("Start date: 03/04/2027\nAnnual fee: $900", {"starts_on": None, "annual_value": 900}),
    "a rise by an index": ("At renewal, fees rise by CPI plus 3%.", {"renewal_rise_percent": None}),
}
