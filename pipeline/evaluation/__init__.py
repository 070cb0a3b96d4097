"""Measures routing and answers on questions whose answers the user knows."""
