"""Measures of today's code beside the release. The two take turns, so a busy spell weighs on both alike."""
