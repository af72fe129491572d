"""Why a line that looks right is not valid JSON or TOML."""


def remedy(text: str, line_number: int) -> str:
    line = "".join(text.split("\n")[line_number - 1 : line_number])
    if line.startswith("```"):
        return "Remove the ``` lines, which came with the copied text."
    if any(quote in line for quote in "“”„‘"):
        return 'The line has curly quotes, as a word processor types them. Put straight ones (") around each text.'
    if "\xa0" in line:
        return "The line has a no-break space, as text from a web page does. Type its spaces again."
    return "Check the commas, quotes and brackets there."
