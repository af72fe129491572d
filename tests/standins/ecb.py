"""The European Central Bank's file of daily rates, with made-up figures."""

from tests.standins.loopback import Raw, StandIn


class Ecb(StandIn):
    reply = Raw(503)

    def publish(self, day, **per_euro):
        cubes = "".join(f"<Cube currency='{currency}' rate='{rate}'/>" for currency, rate in per_euro.items())
        self.reply = Raw(
            200,
            '<?xml version="1.0" encoding="UTF-8"?>'
            '<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" '
            'xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">'
            "<gesmes:subject>Reference rates</gesmes:subject>"
            f"<Cube><Cube time='{day}'>{cubes}</Cube></Cube></gesmes:Envelope>",
        )

    def env(self):
        return {"RATES_URL": f"{self.url}/eurofxref-daily.xml"}

    def respond(self, path, headers, body):
        return self.reply
