"""The approval matrix: a spreadsheet whose rows become ordinary rules."""
