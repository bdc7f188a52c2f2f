"""The likelihood of the HSCM, and the uncertainty of its maximum."""
