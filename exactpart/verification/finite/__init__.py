"""Exchangeability for one n after another, by listing the states."""
