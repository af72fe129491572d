"""The reader of CSV files and workbooks."""
