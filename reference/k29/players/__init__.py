"""Strategies for Forecaster, Sceptic, Predictor and Reality."""
