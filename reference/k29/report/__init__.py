"""Figures of a verified game, and the HTML page that presents them."""

lazy from k29.report.figures.stakes import stakes_figure
lazy from k29.report.page import write_report
lazy from k29.report.report import Report

__all__ = ["Report", "stakes_figure", "write_report"]
