"""Payment runs as they go to a bank: CSV, XLSX, ISO 20022 pain.001 and NACHA."""
