"""Xero, QuickBooks and Tryton behind one interface."""
