"""Reads what a supplier typed into its form, with each slip at its field."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from supplier_agent.domain.details.form import Input, inputs_for
from supplier_agent.domain.details.parse import parse_details
from supplier_agent.domain.details.typed import parse_percent, parse_text
from supplier_agent.domain.details.values import Details
from supplier_agent.service.uploads import Upload
from supplier_agent.text.errors import FieldErrors, InputError

MAX_TAX_FORM_BYTES = 10_000_000
TOO_LARGE = f"That file is over {MAX_TAX_FORM_BYTES // 10**6} MB. Choose a smaller one."
OWNERS = range(1, 5)  # No more than four can each own 25%.
_BEGINNINGS = (b"\xff\xd8\xff", b"\x89PNG")


@cache
def countries() -> dict[str, str]:
    """Gives each country's name by its code, in the order of the names."""
    import pycountry

    names = {each.alpha_2: getattr(each, "common_name", each.name) for each in pycountry.countries}
    return dict(sorted(names.items(), key=lambda pair: pair[1].replace("Å", "A")))


@dataclass(frozen=True, repr=False)
class Answers:
    typed: Mapping[str, str]

    @property
    def country(self) -> str:
        return self._code("country")

    @property
    def bank_country(self) -> str:
        return self._code("bank_country")

    def _code(self, name: str) -> str:
        return self.typed[name] if self.typed.get(name) in countries() else ""

    @property
    def layout(self) -> str:
        """Names the set of fields, so that a form which was drawn for another country is drawn again."""
        return f"{self.country}/{self.bank_country or self.country}"

    @property
    def needs_redrawing(self) -> bool:
        return "redraw" in self.typed or self.typed.get("layout") != self.layout

    @property
    def inputs(self) -> tuple[Input, ...]:
        return inputs_for(self.country, self.bank_country or None) if self.country else ()

    def details(self) -> Details:
        """Raises `FieldErrors`, by the names of the form's own fields."""
        raw: dict[str, object] = {each.name: self.typed.get(each.name, "") for each in self.inputs}
        errors = {each.name: "Fill this in." for each in self.inputs if each.required and not self._text(each.name)}
        faults_before = len(errors)
        owners = self._owners("owner", errors, nested=True)
        raw |= {"country": self.country, "owners": owners if len(errors) == faults_before else []}
        try:
            details = parse_details(raw, twice=True)
        except FieldErrors as faults:
            at_fields = {name: fault for name, fault in faults.errors.items() if name in raw}
            raise FieldErrors(at_fields | errors or {"form": " ".join(faults.errors.values())}) from None
        if errors:
            raise FieldErrors(errors)
        return details

    def _text(self, name: str) -> str:
        return self.typed.get(name, "").strip()

    def _owners(self, prefix: str, errors: dict[str, str], nested: bool) -> list[dict[str, object]]:
        found: list[dict[str, object]] = []
        for row in (f"{prefix}_{number}" for number in OWNERS):
            above = self._owners(row, errors, nested=False) if nested else []
            name, percent = self._text(f"{row}_name"), self._text(f"{row}_percent")
            if name or percent or above:
                found.append({"name": name, "percent": percent, "owners": above})
                for key, parse in ((f"{row}_name", parse_text), (f"{row}_percent", parse_percent)):
                    try:
                        parse(self._filled(key))
                    except InputError as error:
                        errors[key] = str(error)
        return found

    def _filled(self, name: str) -> str:
        if not self._text(name):
            raise InputError("Fill this in.")
        return self._text(name)


def tax_form_fault(file: Upload) -> str:
    if len(file.data) > MAX_TAX_FORM_BYTES:
        return TOO_LARGE
    if b"%PDF-" in file.data[:1024] or file.data.startswith(_BEGINNINGS):
        return ""
    return "That file is not a PDF, a JPEG or a PNG. Save or photograph the form as one of these."
