"""Learning a rule. It is fitted in floating point, then rounded to integers, and then scored."""
